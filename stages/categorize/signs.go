package categorize

import (
	"context"
	"slices"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/internal/slice"
)

// Similarity needs vectors that are not negative. One with both signs is therefore split in two: its positive parts,
// and then its negative parts. That changes no similarity between vectors that had no negative entry.

// hasNegative reports whether any pixel is below 0.
func hasNegative(images *stages.Images) bool {
	if !images.IsSigned() {
		return false
	}
	if view := images.Windows(); view != nil {
		images = view.Base
	}
	return slices.ContainsFunc(images.ReadFloats(nil, 0, images.Count), func(pixel float64) bool { return pixel < 0 })
}

// splitAlike returns prototypes and images of which both have their signs apart, or neither.
// Prototypes that are signed have them apart already.
func splitAlike(
	ctx context.Context, w *stages.Work, prototypes, images *stages.Images,
) (_, _ *stages.Images, err error) {
	hasHeight := func(height int) bool { return prototypes.Height == height && prototypes.Width == images.Width }
	switch {
	case hasNegative(prototypes): // which newScan refuses
		return prototypes, images, nil
	case prototypes.IsSigned() && !(images.IsSigned() && hasHeight(2*images.Height)):
		return nil, nil, stages.BadSetting("images", "the prototypes were learned from %d×%d images with negative "+
			"pixels, and match only such images; cut and normalize these in the same way",
			prototypes.Height/2, prototypes.Width)
	case prototypes.IsSigned():
	case hasHeight(images.Height) && hasNegative(images): // it happened that nothing negative was learned
		if prototypes, err = splitImages(ctx, w, prototypes); err != nil {
			return nil, nil, err
		}
	default:
		return prototypes, images, nil
	}
	images, err = splitImages(ctx, w, images)
	return prototypes, images, err
}

// splitVector writes the two parts of src to dst, which is twice as long, and may begin with src itself.
func splitVector(dst, src []float64) {
	for i, value := range src {
		dst[i] = max(value, 0)
		dst[len(src)+i] = max(-value, 0)
	}
}

// splitImages returns images twice as high, with the positive parts above the negative ones.
func splitImages(ctx context.Context, w *stages.Work, images *stages.Images) (*stages.Images, error) {
	shape := images.Shape
	shape.Height *= 2
	pixels, err := stages.Make[float64](ctx, w, "the positive and negative parts", shape.Count, shape.Size())
	if err != nil {
		return nil, err
	}
	err = w.Each(ctx, shape.Count, 256, func(_, from, to int) error {
		var buffer []float64
		for i := from; i < to; i++ {
			splitVector(pixels[i*shape.Size():], images.ReadFloats(&buffer, i, i+1))
		}
		return nil
	})
	split := stages.NewImages(shape, pixels).WithLabels(images.Labels(), nil)
	return split.WithMask(slices.Concat(images.Mask(), images.Mask())), err
}

// splitInto returns the two parts of a vector in *buffer, which grows as needed, and may begin with the vector itself.
func splitInto(buffer *[]float64, vector []float64) []float64 {
	*buffer = slice.Resize(*buffer, 2*len(vector))
	splitVector(*buffer, vector)
	return *buffer
}

// split returns the samples with their signs apart.
func (s samples) split() samples {
	whole := s.vector
	s.height *= 2
	s.singles = nil
	s.vector = func(buffer *[]float64, i int) []float64 { return splitInto(buffer, whole(buffer, i)) }
	return s
}
