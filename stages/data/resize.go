package data

import (
	"context"
	"fmt"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/internal/resample"
)

// Resize is the stage `resize`.
var Resize = stages.Define("resize", "Scales each image, by bilinear interpolation and without rounding.", resize)

type resizeIn struct {
	Images *stages.Images `xp:"images" doc:"what to scale"`
	Height int            `xp:"height" min:"1" doc:"the rows of the result"`
	Width  int            `xp:"width" min:"1" doc:"the columns of the result"`
	Fit    string         `xp:"fit" default:"stretch" oneof:"stretch,pad,crop" doc:"stretch changes the proportions; pad keeps them and adds black margins; crop keeps them and cuts off what sticks out"`
}

func resize(ctx context.Context, w *stages.Work, in resizeIn) (imagesOut, error) {
	// This also refuses an absurd size where there are no images to allocate.
	height, width := float64(in.Height), float64(in.Width)
	if err := w.Reserve(ctx, fmt.Sprintf("resizing to %d×%d", in.Height, in.Width), 8*height*width+40*(height+width)*float64(w.Threads())); err != nil {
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
	return transform(ctx, w, source, shape, func() func([]float64, []P) {
		scaler := resample.NewScaler[P](source.Height, source.Width, in.Height, in.Width, in.Fit)
		return func(dst []float64, src []P) {
			for ; len(dst) > 0; dst, src = dst[shape.Size():], src[source.Size():] {
				scaler.Scale(dst, src)
			}
		}
	})
}
