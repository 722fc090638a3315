package data

import (
	"context"
	"errors"
	"slices"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/internal/features"
)

// Bucket is the stage `bucket`.
var Bucket = stages.Define("bucket", "Reduces each pixel to one of a few levels.", bucket)

type bucketIn struct {
	Images stages.Value `xp:"images,first" accepts:"images,array" doc:"what to reduce: images, or features"`
	Levels *int         `xp:"levels" min:"2" max:"256" doc:"how many buckets"`
	Method string       `xp:"method" default:"equal" oneof:"equal,quantile,pixel-quantile,median" doc:"equal: buckets of one width, so a byte v becomes ⌊v·levels / 256⌋; quantile: buckets that hold equal shares of all pixels; pixel-quantile: the same for each pixel alone; median: 1 above the image's own median, without levels"`
	Above  *float64     `xp:"above" doc:"instead of levels: gives 1 where a pixel is above this value, and 0 elsewhere"`
	Edges  []float64    `xp:"edges,optional" doc:"instead of levels: the values at which the next level begins, in rising order"`
	Like   stages.Value `xp:"like,optional,first" accepts:"images,array" doc:"takes the edges from these images, so that test data gets those of the training data"`
}

const (
	byQuantile      = "quantile"
	byPixelQuantile = "pixel-quantile"
	byMedian        = "median"

	mostLevels = 256
)

func (in bucketIn) byQuantiles() bool { return in.Method == byQuantile || in.Method == byPixelQuantile }

func (in bucketIn) Check() error {
	hasEdges := in.Edges != nil
	statesEdges := hasEdges || in.Above != nil
	switch {
	case in.Levels != nil && in.Above != nil:
		return stages.BadSetting("above", "bucket takes `levels` or `above`, not both")
	case hasEdges && (in.Levels != nil || in.Above != nil):
		return stages.BadSetting("edges", "edges settle the buckets alone; remove `levels` and `above`")
	case statesEdges && (in.byQuantiles() || in.Method == byMedian):
		return stages.BadSetting("method", "the method %s finds its own edges; remove it, or `above` and `edges`",
			in.Method)
	case statesEdges && in.Like != nil:
		return stages.BadSetting("like",
			"like takes the edges from other images, but they are given already; remove it")
	case in.Method == byMedian && in.Like != nil:
		return stages.BadSetting("like", "the method median takes each image's edge from that image; remove like")
	case in.Method == byMedian && in.Levels != nil && *in.Levels != 2:
		return stages.BadSetting("levels", "the method median gives two levels, not %d; remove levels", *in.Levels)
	case in.Method != byMedian && !statesEdges && in.Levels == nil:
		return errors.New("bucket needs `levels` or `above`, or `edges`, or `method: median`")
	case hasEdges && (len(in.Edges) == 0 || len(in.Edges) >= mostLevels):
		return stages.BadSetting("edges", "there must be from 1 to %d edges, not %d", mostLevels-1, len(in.Edges))
	}
	for i := 1; i < len(in.Edges); i++ {
		if !(in.Edges[i-1] < in.Edges[i]) {
			return stages.BadSetting("edges", "edges must rise, but %v follows %v", in.Edges[i], in.Edges[i-1])
		}
	}
	return nil
}

func bucket(ctx context.Context, w *stages.Work, in bucketIn) (imagesOut, error) {
	images, err := features.AsImages(ctx, w, "images", in.Images)
	if err != nil {
		return imagesOut{}, err
	}
	switch {
	case in.Above != nil:
		return result(bucketAbove(ctx, w, images, *in.Above))
	case in.Edges != nil:
		return result(bucketByEdges(ctx, w, images, in.Edges))
	case in.Method == byMedian:
		return result(bucketByMedian(ctx, w, images))
	}
	like, err := in.sourceOfEdges(ctx, w, images)
	if err != nil {
		return imagesOut{}, err
	}
	levels := *in.Levels
	switch {
	case in.Method == byPixelQuantile:
		return result(bucketByPixelQuantiles(ctx, w, images, like, levels))
	case in.Method == byQuantile:
		return result(bucketByQuantiles(ctx, w, images, like, levels))
	case images.IsSigned():
		return result(bucketByEdges(ctx, w, images, evenEdges(like, levels)))
	}
	return result(bucketEqually(ctx, w, images, levels))
}

// sourceOfEdges returns the images from which edges are taken.
func (in bucketIn) sourceOfEdges(ctx context.Context, w *stages.Work, images *stages.Images) (*stages.Images, error) {
	if in.Like == nil {
		return images, nil
	}
	like, err := features.AsImages(ctx, w, "like", in.Like)
	if err != nil {
		return nil, err
	}
	sameShape := like.Height == images.Height && like.Width == images.Width && slices.Equal(like.Mask(), images.Mask())
	switch {
	case like.Count == 0:
		return nil, stages.BadSetting("like", "like has no images to take edges from")
	case like.Levels != images.Levels || like.IsSigned() != images.IsSigned():
		return nil, stages.BadSetting("like", "the pixels of like are on another scale than those of images; "+
			"name images that were prepared in the same way, as they were before any bucket")
	case in.Method == byPixelQuantile && !sameShape:
		return nil, stages.BadSetting("like",
			"each pixel has its own edges, so like (%d×%d) needs the size and shape of images (%d×%d)", like.Height,
			like.Width, images.Height, images.Width)
	}
	return like, nil
}

func bucketEqually(ctx context.Context, w *stages.Work, images *stages.Images, levels int) (*stages.Images, error) {
	white := float64(images.Levels - 1)
	return mapPixels(ctx, w, images, levels, func(v float64) uint8 {
		return uint8(min(max(v*255/white*float64(levels)/256, 0), float64(levels-1)))
	})
}

func bucketAbove(
	ctx context.Context, w *stages.Work, images *stages.Images, threshold float64,
) (*stages.Images, error) {
	white := float64(images.Levels - 1)
	if !images.IsSigned() && (threshold < 0 || threshold >= white) {
		w.Note("above is %v and the pixels run from 0 to %v, so they all fall in one bucket", threshold, white)
	}
	return mapPixels(ctx, w, images, 2, func(v float64) uint8 {
		if v > threshold {
			return 1
		}
		return 0
	})
}

func bucketByEdges(
	ctx context.Context, w *stages.Work, images *stages.Images, edges []float64,
) (*stages.Images, error) {
	return mapPixels(ctx, w, images, len(edges)+1, func(v float64) uint8 { return levelOf(v, edges) })
}

// levelOf returns the number of edges that a value has reached.
func levelOf(value float64, edges []float64) uint8 {
	// This is a binary search without branches, which could not be foreseen.
	reached := 0
	for left := len(edges); left > 0; left /= 2 {
		half := (left + 1) / 2
		reached += half * (1 - oneIf(edges[reached+half-1] > value))
	}
	return uint8(reached)
}

func bucketByMedian(ctx context.Context, w *stages.Work, images *stages.Images) (*stages.Images, error) {
	shape := images.Shape
	shape.Levels = 2
	size := shape.Size()
	inside := images.Mask().Pixels(size)
	return transform(ctx, w, images, shape, func() func(dst []uint8, src []float64) {
		values := make([]float64, len(inside))
		return func(dst []uint8, src []float64) {
			for start := 0; start < len(src); start += size {
				image := src[start:][:size]
				for i, pixel := range inside {
					values[i] = image[pixel]
				}
				// No pixel lies between the two middle ones, so the lower of them does as well as their mean.
				median := valueAtRank(values, (len(values)-1)/2)
				for pixel, value := range image {
					dst[start+pixel] = uint8(oneIf(value > median))
				}
			}
		}
	})
}
