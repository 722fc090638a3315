package data

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/xp/xp/stages"
)

// Mean is the stage `mean`.
var Mean = stages.Define("mean", "Averages the images, pixel by pixel.", mean)

type meanIn struct {
	Images  *stages.Images `xp:"images" doc:"what to average"`
	ByLabel bool           `xp:"by_label" default:"false" doc:"gives one mean for each label, in the labels' order"`
}

func mean(ctx context.Context, w *stages.Work, in meanIn) (imagesOut, error) {
	if in.Images.Count == 0 {
		return imagesOut{}, stages.BadSetting("images", "there are no images to average")
	}
	// The sum of windows is a sum of windows of the summed images, so a view costs no more than its base.
	base, view := in.Images, in.Images.Windows()
	if view != nil {
		base = view.Base
	}
	var labels stages.Labels
	groupOf, counts := make([]int32, base.Count), []int{base.Count}
	if in.ByLabel {
		labels = base.Labels()
		if !labels.Given() {
			return imagesOut{}, stages.BadSetting("by_label", "by_label needs labels, and these images have none")
		}
		labels.Codes, counts = group(groupOf, labels.Codes)
	}
	sums, err := stages.Make[float64](ctx, w, "the means", len(counts), base.Size())
	if err != nil {
		return imagesOut{}, err
	}
	if base.IsFloat() {
		err = sumByGroup(ctx, w, sums, base.ReadFloats(nil, 0, base.Count), groupOf)
	} else {
		err = sumByGroup(ctx, w, sums, base.ReadBytes(nil, 0, base.Count), groupOf)
	}
	if err != nil {
		return imagesOut{}, err
	}
	shape := in.Images.Shape
	shape.Count = len(counts)
	if view != nil {
		sums = sumWindows(sums, *view, shape)
	}
	windowsEach := in.Images.Count / base.Count
	for i := range sums {
		sums[i] /= float64(counts[i/shape.Size()] * windowsEach)
	}
	stages.ClearOutside(sums, in.Images.Mask())
	means := stages.NewImages(shape, sums).WithLabels(labels, nil)
	return imagesOut{means.WithMask(in.Images.Mask()).WithSigned(in.Images.IsSigned())}, nil
}

// group returns the distinct codes in order and how often each occurs, and sets groupOf to each code's place among
// them.
func group(groupOf, codes []int32) (distinct []int32, counts []int) {
	distinct = slices.Clone(codes)
	slices.Sort(distinct)
	distinct = slices.Compact(distinct)
	counts = make([]int, len(distinct))
	for i, code := range codes {
		place, _ := slices.BinarySearch(distinct, code)
		groupOf[i] = int32(place)
		counts[place]++
	}
	return distinct, counts
}

// sumByGroup adds each image to its group's sum. Threads share out the pixels, so every sum runs in the images' order.
func sumByGroup[P stages.Pixel](
	ctx context.Context, w *stages.Work, sums []float64, pixels []P, groupOf []int32,
) error {
	const pixelsEach = 400
	size := len(pixels) / len(groupOf)
	return w.Each(ctx, size, pixelsEach, func(_, from, to int) error {
		for i, group := range groupOf {
			sum := sums[int(group)*size+from:][:to-from]
			for k, v := range pixels[i*size+from:][:len(sum)] {
				sum[k] += float64(v)
			}
		}
		return nil
	})
}

// sumWindows returns, for each of images, which have the size of the view's base, the sum of its windows.
func sumWindows(images []float64, view stages.Windows, shape stages.Shape) []float64 {
	sums, band := make([]float64, shape.Count*shape.Size()), make([]float64, view.Base.Width)
	for i := range shape.Count {
		image := images[i*view.Base.Size():]
		for row := range shape.Height {
			clear(band)
			for down := range view.Down {
				floats.Add(band, image[(row+down*view.Stride)*len(band):][:len(band)])
			}
			for across := range view.Across {
				floats.Add(sums[(i*shape.Height+row)*shape.Width:][:shape.Width],
					band[across*view.Stride:][:shape.Width])
			}
		}
	}
	return sums
}
