// Package data has the stages that load, sample and prepare images.
package data

import (
	"context"
	"errors"
	"fmt"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/internal/region"
	"github.com/xp/xp/stages/internal/slice"
)

// imagesOut is what every stage here gives.
type imagesOut struct {
	Images *stages.Images `xp:"images" doc:"the resulting images"`
}

func result(images *stages.Images, err error) (imagesOut, error) { return imagesOut{images}, err }

// batchOf returns how many items of that many pixels make a block of work that stays in the processor's cache.
func batchOf(pixels int) int { return max(1, 1<<16/max(1, pixels)) }

// newPixels reserves and allocates the pixels of images of that shape.
func newPixels[P stages.Pixel](ctx context.Context, w *stages.Work, shape stages.Shape) ([]P, error) {
	what := fmt.Sprintf("%s of %d×%d", stages.Counted(shape.Count, "image"), shape.Height, shape.Width)
	return stages.Make[P](ctx, w, what, shape.Count, shape.Height, shape.Width)
}

// transform makes an image of the given shape out of each image, and keeps labels and names. Results of the same size
// keep their shape and places too, and floats stay signed if they were.
// newStep is called once for each thread; what it returns turns a batch of images into a batch of results.
func transform[From, To stages.Pixel](
	ctx context.Context, w *stages.Work, images *stages.Images, shape stages.Shape,
	newStep func() func(dst []To, src []From),
) (*stages.Images, error) {
	pixels, err := newPixels[To](ctx, w, shape)
	if err != nil {
		return nil, err
	}
	sameSize := shape.Height == images.Height && shape.Width == images.Width
	steps := make([]func([]To, []From), w.Threads())
	buffers := make([][]From, w.Threads())
	err = w.Each(ctx, images.Count, batchOf(max(images.Size(), shape.Size())), func(worker, from, to int) error {
		if steps[worker] == nil {
			steps[worker] = newStep()
		}
		batch := pixels[from*shape.Size() : to*shape.Size()]
		steps[worker](batch, stages.Read(images, &buffers[worker], from, to))
		if sameSize {
			stages.ClearOutside(batch, images.Mask())
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	made, err := labelledLike(ctx, w, stages.NewImages(shape, pixels), images)
	if err != nil {
		return nil, err
	}
	made = made.WithSigned(images.IsSigned() && made.IsFloat())
	if !sameSize {
		return made, nil
	}
	made = made.WithMask(images.Mask())
	if !images.IsCut() {
		return made, nil
	}
	return withPlaces(ctx, w, made, images.Place)
}

// newPlaces reserves and allocates the places of so many images.
func newPlaces(ctx context.Context, w *stages.Work, count int) (stages.Places, error) {
	return stages.Make[int32](ctx, w, "the regions' places", count, stages.PlaceSize)
}

// withPlaces gives image i the place placeOf(i).
func withPlaces(
	ctx context.Context, w *stages.Work, images *stages.Images, placeOf func(i int) stages.Place,
) (*stages.Images, error) {
	places, err := newPlaces(ctx, w, images.Count)
	if err != nil {
		return nil, err
	}
	for i := range images.Count {
		places.Set(i, placeOf(i))
	}
	return images.WithPlaces(places), nil
}

// labelledLike gives images the labels and names of source, each of whose images stands for an equal run of them.
func labelledLike(ctx context.Context, w *stages.Work, images, source *stages.Images) (*stages.Images, error) {
	if view := source.Windows(); view != nil {
		source = view.Base
	}
	labels, names := source.Labels(), source.Names()
	var err error
	labels.Codes, err = stretch(ctx, w, labels.Codes, images.Count)
	if err != nil {
		return nil, err
	}
	names, err = stretch(ctx, w, names, images.Count)
	if err != nil {
		return nil, err
	}
	return images.WithLabels(labels, names), nil
}

// stretch repeats each item equally often, to make count in all.
func stretch[T any](ctx context.Context, w *stages.Work, items []T, count int) ([]T, error) {
	if len(items) == 0 || len(items) == count {
		return items, nil
	}
	stretched, err := stages.Make[T](ctx, w, "the images' labels and names", count)
	if err != nil {
		return nil, err
	}
	slice.Stretch(stretched, items)
	return stretched, nil
}

// throughView applies a change that treats every pixel alike. Of a view it changes the base, so that the result is a
// view too.
func throughView(images *stages.Images, change func(*stages.Images) (*stages.Images, error)) (*stages.Images, error) {
	if images.Windows() == nil {
		return change(images)
	}
	windows := *images.Windows()
	var err error
	windows.Base, err = change(windows.Base)
	if err != nil {
		return nil, err
	}
	return stages.NewView(windows, images.Height, images.Width).WithMask(images.Mask()), nil
}

// checkWindow refuses the settings of a window unless they give it one size, and a shape that exists.
func checkWindow(shape region.Shape, height, width int) error {
	if err := shape.Check(height, width); err != nil {
		return err
	}
	if height, width := shape.Size(height, width); height == 0 || width == 0 {
		return errors.New("this stage needs `height` and `width`, or a `shape` that is drawn as rows of text")
	}
	return nil
}

// fits refuses a window that is larger than the images, or that could fall outside their shape.
func fits(images *stages.Images, height, width int) error {
	if err := region.NeedRectangles("images", images); err != nil {
		return err
	}
	if height > images.Height {
		return stages.BadSetting("height", "height is %d, but the images are only %d×%d", height, images.Height,
			images.Width)
	}
	if width > images.Width {
		return stages.BadSetting("width", "width is %d, but the images are only %d×%d", width, images.Height,
			images.Width)
	}
	return nil
}

// copyWindow fills dst with rows of that width, which lie stride apart in src.
func copyWindow[P stages.Pixel](dst, src []P, width, stride int) {
	if width == stride {
		copy(dst, src)
		return
	}
	for to, from := 0, 0; to < len(dst); to, from = to+width, from+stride {
		copy(dst[to:to+width], src[from:from+width])
	}
}
