package tuples

import (
	"cmp"
	"context"
	"slices"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/internal/kernel"
)

// A score compares two sides, which the search treats alike.
const (
	observed = iota
	baseline
	sides
)

// objective is what a search maximises: a term for the count of each state, summed on the observed side, less the same
// sum on the baseline.
//
//	             term     observed                      baseline
//	alignment    ln n!    the sample                    the shuffled sample
//	entropy      n·ln n   the sample, split by target   the sample
//
// The second is the entropy that the target has left, times minus the number of images.
type objective struct {
	logs     logTable
	samples  [sides]*sample
	roots    [sides]*groups // of the empty tuple
	smallest int            // the fewest pixels in a tuple
	rank     func(a, b candidate) int
}

func alignmentOf(ctx context.Context, w *stages.Work, v, shuffled variables) (objective, error) {
	samples, err := readSamples(ctx, w, v.Images, shuffled.Images)
	if err != nil {
		return objective{}, err
	}
	for pixel := range v.Size() {
		if !slices.Equal(samples[observed].marginal(pixel), samples[baseline].marginal(pixel)) {
			return objective{}, v.otherValues(pixel)
		}
	}
	all := oneGroup(v.Count)
	return objective{newLogFactorials(v.Count), [sides]*sample(samples), [sides]*groups{all, all}, 2, compare}, nil
}

// entropyOf takes the target's level in each image.
func entropyOf(ctx context.Context, w *stages.Work, v variables, target []int32) (objective, error) {
	samples, err := readSamples(ctx, w, v.Images)
	if err != nil {
		return objective{}, err
	}
	roots := [sides]*groups{observed: groupsBy(target), baseline: oneGroup(v.Count)}
	return objective{
		newEntropyTerms(v.Count),
		[sides]*sample{samples[0], samples[0]},
		roots,
		1,
		compareSmallerFirst,
	}, nil
}

// distinctSamples returns the sides' samples, each once.
func (o *objective) distinctSamples() []*sample {
	if o.samples[observed] == o.samples[baseline] {
		return o.samples[:1]
	}
	return o.samples[:]
}

// groupsBy returns the images in groups of equal codes.
func groupsBy(codes []int32) *groups {
	order := oneGroup(len(codes)).order
	slices.SortStableFunc(order, func(a, b uint32) int { return cmp.Compare(codes[a], codes[b]) })
	g := &groups{order: order}
	start := 0
	for end := 1; end <= len(order); end++ {
		if end < len(order) && codes[order[end]] == codes[order[start]] {
			continue
		}
		if end-start > 1 {
			g.runs = append(g.runs, kernel.Run{Start: uint32(start), Len: uint32(end - start)})
		}
		start = end
	}
	return g
}

// wordsEach is how many words of a column a thread fills at a time: a whole line of the processor's cache.
const wordsEach = 8

// readSamples lays out sets of images that have one shape.
func readSamples(ctx context.Context, w *stages.Work, sets ...*stages.Images) ([]*sample, error) {
	shape := sets[0].Shape
	bytes := float64(len(sets)) * sampleBytes(shape)
	if err := w.Reserve(ctx, "the images, laid out for the search,", bytes); err != nil {
		return nil, err
	}
	var samples []*sample
	for _, images := range sets {
		samples = append(samples, newSample(images))
	}
	buffers := make([][]uint8, w.Threads())
	err := w.Each(ctx, wordsFor(shape.Count), wordsEach, func(thread, from, to int) error {
		for _, sample := range samples {
			for word := from; word < to; word++ {
				sample.fillColumns(word, &buffers[thread])
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return samples, w.Each(ctx, shape.Size(), 4, func(_, from, to int) error {
		for _, sample := range samples {
			for pixel := from; pixel < to; pixel++ {
				sample.countLevels(pixel)
			}
		}
		return nil
	})
}
