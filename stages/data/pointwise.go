package data

import (
	"context"
	"errors"

	"github.com/xp/xp/stages"
)

// Bucket is the stage `bucket`.
var Bucket = stages.Define("bucket", "Reduces each pixel to one of a few levels.", bucket)

type bucketIn struct {
	Images *stages.Images `xp:"images" doc:"what to reduce"`
	Levels *int           `xp:"levels" min:"2" max:"256" doc:"how many equal buckets: a byte v becomes ⌊v·levels / 256⌋"`
	Above  *float64       `xp:"above" doc:"instead of levels: gives 1 where a pixel is above this value, and 0 elsewhere"`
}

func (in bucketIn) Check() error {
	switch {
	case in.Levels == nil && in.Above == nil:
		return errors.New("bucket needs `levels` or `above`")
	case in.Levels != nil && in.Above != nil:
		return stages.BadSetting("above", "bucket takes `levels` or `above`, not both")
	}
	return nil
}

func bucket(ctx context.Context, w *stages.Work, in bucketIn) (imagesOut, error) {
	white := float64(in.Images.Levels - 1)
	if in.Above == nil {
		levels := float64(*in.Levels)
		return result(mapPixels(ctx, w, in.Images, *in.Levels, func(v float64) uint8 {
			return uint8(min(max(v*255/white*levels/256, 0), levels-1))
		}))
	}
	threshold := *in.Above
	if threshold < 0 || threshold >= white {
		w.Note("above is %v and the pixels run from 0 to %v, so they all fall in one bucket", threshold, white)
	}
	return result(mapPixels(ctx, w, in.Images, 2, func(v float64) uint8 {
		if v > threshold {
			return 1
		}
		return 0
	}))
}

// Invert is the stage `invert`.
var Invert = stages.Define("invert", "Swaps dark and light.", invert)

type invertIn struct {
	Images *stages.Images `xp:"images" doc:"what to invert"`
}

func invert(ctx context.Context, w *stages.Work, in invertIn) (imagesOut, error) {
	levels := in.Images.Levels
	white := float64(levels - 1)
	if in.Images.IsFloat() {
		return result(mapPixels(ctx, w, in.Images, levels, func(v float64) float64 { return white - v }))
	}
	return result(mapPixels(ctx, w, in.Images, levels, func(v float64) uint8 { return uint8(white - v) }))
}

// mapPixels applies f to every pixel, which then has that many levels. A view stays a view.
func mapPixels[P stages.Pixel](ctx context.Context, w *stages.Work, images *stages.Images, levels int, f func(float64) P) (*stages.Images, error) {
	return throughView(images, func(images *stages.Images) (*stages.Images, error) {
		shape := images.Shape
		shape.Levels = levels
		if images.IsFloat() {
			return transform(ctx, w, images, shape, func() func([]P, []float64) {
				return func(dst []P, src []float64) {
					for i, v := range src {
						dst[i] = f(v)
					}
				}
			})
		}
		var table [256]P
		for v := range images.Levels {
			table[v] = f(float64(v))
		}
		return transform(ctx, w, images, shape, func() func([]P, []uint8) {
			return func(dst []P, src []uint8) { lookUp(dst, src, &table) }
		})
	})
}

func lookUp[P stages.Pixel](dst []P, src []uint8, table *[256]P) {
	for ; len(src) >= 4 && len(dst) >= 4; dst, src = dst[4:], src[4:] {
		dst[0], dst[1], dst[2], dst[3] = table[src[0]], table[src[1]], table[src[2]], table[src[3]]
	}
	for i, v := range src {
		dst[i] = table[v]
	}
}
