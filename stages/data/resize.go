package data

import (
	"context"
	"fmt"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/internal/region"
	"github.com/xp/xp/stages/internal/resample"
)

// Resize is the stage `resize`.
var Resize = stages.Define("resize", "Scales each image with a bilinear filter, without rounding.", resize)

type resizeIn struct {
	Images *stages.Images `xp:"images,mixed" doc:"what to scale"`
	Height int            `xp:"height" min:"1" doc:"the rows of the result"`
	Width  int            `xp:"width" min:"1" doc:"the columns of the result"`
	Fit    string         `xp:"fit" default:"stretch" oneof:"stretch,pad,crop" doc:"stretch changes the proportions; pad keeps them and adds black margins; crop keeps them and cuts off what sticks out"`
}

func resize(ctx context.Context, w *stages.Work, in resizeIn) (imagesOut, error) {
	if err := region.NeedRectangles("images", in.Images); err != nil {
		return imagesOut{}, err
	}
	// This also refuses an absurd size where there are no images to allocate.
	height, width := float64(in.Height), float64(in.Width)
	bytes := 8*height*width + 64*(height+width)*float64(w.Threads())
	if err := w.Reserve(ctx, fmt.Sprintf("resizing to %d×%d", in.Height, in.Width), bytes); err != nil {
		return imagesOut{}, err
	}
	if in.Images.IsFloat() {
		return result(resizeOf[float64](ctx, w, in))
	}
	return result(resizeOf[uint8](ctx, w, in))
}

func resizeOf[P stages.Pixel](ctx context.Context, w *stages.Work, in resizeIn) (*stages.Images, error) {
	source := in.Images
	shape := stages.Shape{Count: source.Count, Height: in.Height, Width: in.Width, Levels: source.Levels}
	if source.Mixed() {
		return resizeMixed[P](ctx, w, source, shape, in.Fit)
	}
	return transform(ctx, w, source, shape, func() func([]float64, []P) {
		scaler := resample.NewScaler[P](source.Height, source.Width, in.Height, in.Width, in.Fit)
		return func(dst []float64, src []P) {
			for ; len(dst) > 0; dst, src = dst[shape.Size():], src[source.Size():] {
				scaler.Scale(dst, src)
			}
		}
	})
}

// resizeMixed gives one shape to images that each have their own size.
func resizeMixed[P stages.Pixel](
	ctx context.Context, w *stages.Work, source *stages.Images, shape stages.Shape, fit string,
) (*stages.Images, error) {
	pixels, err := newPixels[float64](ctx, w, shape)
	if err != nil {
		return nil, err
	}
	err = w.Each(ctx, source.Count, 1, func(_, i, _ int) error {
		image := source.One(i)
		scaler := resample.NewScaler[P](image.Height, image.Width, shape.Height, shape.Width, fit)
		scaler.Scale(pixels[i*shape.Size():], stages.Read[P](image, nil, 0, 1))
		return nil
	})
	return stages.NewImages(shape, pixels).WithLabels(source.Labels(), source.Names()), err
}
