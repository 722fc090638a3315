package data

import (
	"context"
	"math"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/internal/region"
)

// Blur is the stage `blur`.
var Blur = stages.Define("blur", "Smooths each image with a Gaussian, mirrored at the borders.", blur)

type blurIn struct {
	Images *stages.Images `xp:"images" doc:"what to smooth"`
	Sigma  float64        `xp:"sigma" min:"0" max:"10000" doc:"the Gaussian's standard deviation, in pixels"`
}

func blur(ctx context.Context, w *stages.Work, in blurIn) (imagesOut, error) {
	white := float64(in.Images.Levels - 1)
	if in.Images.IsSigned() {
		white = math.Inf(1)
	}
	return result(withBlur(ctx, w, in, in.Images.Levels, func(blurred, _ []float64) {
		for i, v := range blurred {
			if v > white { // by rounding alone
				blurred[i] = white
			}
		}
	}))
}

// Edges is the stage `edges`.
var Edges = stages.Define("edges",
	"Draws, dark on white, where each image is darker than its blur: 255 − gain·(blur − image), clipped.", edges)

type edgesIn struct {
	Images *stages.Images `xp:"images" doc:"what to enhance"`
	Sigma  float64        `xp:"sigma" min:"0" max:"10000" doc:"the blur's standard deviation, in pixels"`
	Gain   float64        `xp:"gain" min:"-1e9" max:"1e9" doc:"how much the difference is amplified; below 0, it draws where the image is lighter"`
}

func edges(ctx context.Context, w *stages.Work, in edgesIn) (imagesOut, error) {
	in.Images = in.Images.WithSigned(false) // the result runs from black to white
	gain := in.Gain * (255 / float64(in.Images.Levels-1))
	return result(withBlur(ctx, w, blurIn{in.Images, in.Sigma}, 256, func(blurred, image []float64) {
		for i, v := range blurred {
			blurred[i] = min(max(255-gain*(v-image[i]), 0), 255)
		}
	}))
}

// withBlur blurs each image, and lets finish turn that into a result with the given number of levels.
func withBlur(
	ctx context.Context, w *stages.Work, in blurIn, levels int, finish func(blurred, image []float64),
) (*stages.Images, error) {
	if err := region.NeedRectangles("images", in.Images); err != nil {
		return nil, err
	}
	shape := in.Images.Shape
	shape.Levels = levels
	down, across := gaussian(in.Sigma, shape.Height), gaussian(in.Sigma, shape.Width)
	return transform(ctx, w, in.Images, shape, func() func(dst, src []float64) {
		smoother := newSmoother(shape.Height, shape.Width, down, across)
		return func(dst, src []float64) {
			for size := shape.Size(); len(dst) > 0; dst, src = dst[size:], src[size:] {
				smoother.smooth(dst[:size], src[:size])
				finish(dst[:size], src[:size])
			}
		}
	})
}
