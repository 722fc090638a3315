package data

import (
	"context"

	"github.com/xp/xp/stages"
)

// Invert is the stage `invert`.
var Invert = stages.Define("invert", "Swaps dark and light.", invert)

type invertIn struct {
	Images *stages.Images `xp:"images" doc:"what to invert"`
}

func invert(ctx context.Context, w *stages.Work, in invertIn) (imagesOut, error) {
	levels := in.Images.Levels
	white := float64(levels - 1)
	if in.Images.IsSigned() {
		white = 0 // they are mirrored about 0
	}
	if in.Images.IsFloat() {
		return result(mapPixels(ctx, w, in.Images, levels, func(v float64) float64 { return white - v }))
	}
	return result(mapPixels(ctx, w, in.Images, levels, func(v float64) uint8 { return uint8(white - v) }))
}

// mapPixels applies f to every pixel, which then has that many levels. A view stays a view.
func mapPixels[P stages.Pixel](
	ctx context.Context, w *stages.Work, images *stages.Images, levels int, f func(float64) P,
) (*stages.Images, error) {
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
