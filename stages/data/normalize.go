package data

import (
	"context"
	"math"
	"slices"

	"github.com/xp/xp/stages"
)

// Normalize is the stage `normalize`.
var Normalize = stages.Define("normalize", "Takes each image's own mean from it, and perhaps evens out its contrast.",
	normalize)

type normalizeIn struct {
	Images   *stages.Images `xp:"images" doc:"what to normalise"`
	Contrast bool           `xp:"contrast" default:"false" doc:"also divides each image by its standard deviation; a flat image becomes 0"`
}

func normalize(ctx context.Context, w *stages.Work, in normalizeIn) (imagesOut, error) {
	shape := in.Images.Shape
	if in.Contrast {
		shape.Levels = 2 // the unit is one standard deviation
	}
	inside := in.Images.Mask().Pixels(shape.Size())
	normalized, err := transform(ctx, w, in.Images, shape, func() func(dst, src []float64) {
		return func(dst, src []float64) {
			copy(dst, src)
			for image := range slices.Chunk(dst, shape.Size()) {
				normalizeImage(image, inside, in.Contrast)
			}
		}
	})
	if err != nil {
		return imagesOut{}, err
	}
	return imagesOut{normalized.WithSigned(true)}, nil
}

// normalizeImage changes the pixels of one image that are listed in inside.
func normalizeImage(image []float64, inside []int, contrast bool) {
	// Measured from the first pixel, a flat image is exactly 0, and leaves no rounding error to be magnified.
	first := image[inside[0]]
	var sum float64
	for _, pixel := range inside {
		image[pixel] -= first
		sum += image[pixel]
	}
	mean := sum / float64(len(inside))
	var squares float64
	for _, pixel := range inside {
		image[pixel] -= mean
		squares += float64(image[pixel] * image[pixel])
	}
	if !contrast || squares == 0 {
		return
	}
	deviation := math.Sqrt(squares / float64(len(inside)))
	for _, pixel := range inside {
		image[pixel] /= deviation
	}
}
