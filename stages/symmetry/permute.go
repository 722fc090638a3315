package symmetry

import (
	"context"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/internal/slice"
)

// Permute rearranges the pixels of every image.
var Permute = stages.Define("permute", "Rearranges the pixels of every image in the same way.", permute)

type permuteIn struct {
	Images *stages.Images `xp:"images" doc:"what to rearrange"`
	Order  any            `xp:"order" doc:"new pixel i is old pixel order[i], counting from 1 row by row, as [3, 2, 1] or 3 2 1; or one of identity, flip up-down, flip left-right, rotate 90 (clockwise), rotate 180, rotate 270, transpose and anti-transpose"`
}

type permuteOut struct {
	Images *stages.Images `xp:"images" doc:"the rearranged images, with their labels"`
}

func badOrder(err error) error {
	if err == nil {
		return nil
	}
	return stages.BadSetting("order", "order: %v", err)
}

func (in permuteIn) Check() error {
	_, err := readOrder(in.Order)
	return badOrder(err)
}

func permute(ctx context.Context, w *stages.Work, in permuteIn) (out permuteOut, err error) {
	written, err := readOrder(in.Order)
	if err != nil {
		return out, badOrder(err)
	}
	o, err := written.on(outlineOf(in.Images))
	if err != nil {
		return out, badOrder(err)
	}
	if in.Images.IsFloat() {
		out.Images, err = permuted[float64](ctx, w, in.Images, o)
	} else {
		out.Images, err = permuted[uint8](ctx, w, in.Images, o)
	}
	return out, err
}

func permuted[P stages.Pixel](
	ctx context.Context, w *stages.Work, images *stages.Images, o order,
) (*stages.Images, error) {
	const pixelsInBlock = 1 << 16
	size := images.Size()
	pixels, err := stages.Make[P](ctx, w, "the permuted images", images.Count, size)
	if err != nil {
		return nil, err
	}
	inside := images.Mask().Pixels(size)
	sources := slice.Pick(inside, o)
	buffers := make([][]P, w.Threads())
	err = w.Each(ctx, images.Count, pixelsInBlock/size, func(worker, from, to int) error {
		before, after := stages.Read(images, &buffers[worker], from, to), pixels[from*size:to*size]
		for ; len(before) > 0; before, after = before[size:], after[size:] {
			for i, source := range sources {
				after[inside[i]] = before[source]
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	moved := stages.NewImages(images.Shape, pixels).WithLabels(images.Labels(), images.Names())
	return moved.WithMask(images.Mask()).WithSigned(images.IsSigned()), nil
}
