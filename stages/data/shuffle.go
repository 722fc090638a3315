package data

import (
	"context"
	"errors"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/internal/random"
	"github.com/xp/xp/stages/internal/slice"
)

// Shuffle is the stage `shuffle`.
var Shuffle = stages.Define("shuffle", "Shuffles each pixel across the images, or each column of a table, on its own, "+
	"which keeps its histogram and removes all dependence.", shuffle)

type shuffleIn struct {
	Images *stages.Images `xp:"images,optional" doc:"what to shuffle; the labels are shuffled too"`
	Table  *stages.Table  `xp:"table,optional" doc:"instead of images"`
	Seed   int            `xp:"seed" default:"1" min:"0" max:"2147483646" doc:"decides the orders"`
}

type shuffleOut struct {
	Images *stages.Images `xp:"images" doc:"the shuffled images, if it was given images"`
	Table  *stages.Table  `xp:"table" doc:"the shuffled table, if it was given one"`
}

func (in shuffleIn) Declare() ([]stages.Output, error) {
	switch {
	case in.Images == nil && in.Table == nil:
		return nil, errors.New("shuffle needs `images` or a `table`")
	case in.Images != nil && in.Table != nil:
		return nil, stages.BadSetting("table", "shuffle takes `images` or a `table`, not both")
	case in.Table != nil:
		return []stages.Output{{Name: "images"}}, nil
	}
	return []stages.Output{{Name: "table"}}, nil
}

func shuffle(ctx context.Context, w *stages.Work, in shuffleIn) (out shuffleOut, err error) {
	switch {
	case in.Table != nil:
		out.Table, err = shuffleTable(ctx, w, in.Table, in.Seed)
	case in.Images.IsFloat():
		out.Images, err = shufflePixels[float64](ctx, w, in.Images, in.Seed)
	default:
		out.Images, err = shufflePixels[uint8](ctx, w, in.Images, in.Seed)
	}
	return out, err
}

// shufflePixels takes one pixel at a time, with its values side by side, so that its random swaps stay as far as
// possible in the processor's cache.
func shufflePixels[P stages.Pixel](
	ctx context.Context, w *stages.Work, images *stages.Images, seed int,
) (*stages.Images, error) {
	count, size := images.Count, images.Size()
	result, err := newBands[P](ctx, w, images.Shape)
	if err != nil {
		return nil, err
	}
	readPixel := result.readPixel
	if view := images.Windows(); view != nil && view.Stride == 1 {
		readPixel = func(values []P, pixel int) { readPixelOfWindows(values, images, pixel) }
	} else if err := result.fill(ctx, w, images); err != nil {
		return nil, err
	}

	// One stream serves the labels, whether or not there are any, and then each pixel.
	stream, drawsEach := random.NewAdditive(seed), max(0, count-1)
	permuters := make([]permuter, w.Threads())
	var labels stages.Labels
	// Task 0 shuffles the labels, and task t shuffles pixel t − 1.
	err = w.Each(ctx, 1+size, batchOf(count/4), func(worker, from, to int) error {
		if from == 0 {
			labels = shuffleLabels(images.Labels(), stream)
			from++
		}
		p := &permuters[worker]
		p.stream = stream.After(from * drawsEach)
		for pixel := from - 1; pixel < to-1; pixel++ {
			values := result.scratch(worker, count)
			readPixel(values, pixel)
			permute(values, p)
			result.writePixel(values, pixel)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	pixels, err := result.intoImages(ctx, w)
	if err != nil {
		return nil, err
	}
	shuffled := stages.NewImages(images.Shape, pixels).WithLabels(labels, nil)
	return shuffled.WithMask(images.Mask()).WithSigned(images.IsSigned()), nil
}

func shuffleLabels(labels stages.Labels, stream random.Additive) stages.Labels {
	codes := labels.Codes
	if codes != nil {
		labels.Codes = slice.MakeLarge[int32](len(codes))
		copy(labels.Codes, codes)
	}
	permute(labels.Codes, &permuter{stream: stream})
	return labels
}

// readPixelOfWindows gives one pixel's value in each window, for windows with a stride of 1. Those of one image are
// themselves a window of that image.
func readPixelOfWindows[P stages.Pixel](values []P, windows *stages.Images, pixel int) {
	if mask := windows.Mask(); mask != nil && !mask[pixel] {
		clear(values)
		return
	}
	view := windows.Windows()
	base, each := view.Base, view.Down*view.Across
	source := stages.Read[P](base, nil, 0, base.Count)
	corner := pixel/windows.Width*base.Width + pixel%windows.Width
	for i := range base.Count {
		copyWindow(values[i*each:][:each], source[i*base.Size()+corner:], view.Across, base.Width)
	}
}
