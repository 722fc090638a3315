package tuples

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/xp/xp/stages"
)

// States is the stage `states`.
var States = TakesTuples("tuples", stages.Define("states",
	"Lists the commonest states of each round's best tuple, with its alignment and the mean image of each.",
	listStates))

type statesIn struct {
	Images   *stages.Images `xp:"images,optional" doc:"what to count: the sample that was searched, or held-out images"`
	Table    *stages.Table  `xp:"table,optional" doc:"instead of images, for tuples of columns"`
	Tuples   *stages.Table  `xp:"tuples" doc:"from a tuples stage: any table with round, rank and pixels"`
	Shuffled stages.Value   `xp:"shuffled,optional" accepts:"images,table" doc:"a shuffle of the sample, whose alignment is then subtracted, as in the search"`
	Top      int            `xp:"top" default:"20" min:"1" doc:"how many states to take of each tuple; ties go to the higher state"`
}

type stateRow struct {
	Round     int      `xp:"round" doc:"the tuple's"`
	Rank      int      `xp:"rank" doc:"within the round, from 1"`
	Count     int      `xp:"count" doc:"the number of images in the state"`
	State     string   `xp:"state" doc:"the level of each of the tuple's pixels, with spaces between"`
	Alignment *float64 `xp:"alignment" doc:"of the whole tuple, in this sample"`
}

type statesOut struct {
	States stages.Rows[stateRow] `xp:"states" doc:"the states, the commonest first, each with the alignment of its tuple in this sample"`
	Images *stages.Images        `xp:"images" doc:"the mean image of each row of states, labelled by its round and named by its state; not for a table"`
}

func (in statesIn) Check() error { return checkOneSample(in.Images, in.Table) }

func (in statesIn) Declare() ([]stages.Output, error) {
	if in.Table != nil {
		return []stages.Output{{Name: "images"}}, nil
	}
	return nil, nil
}

func listStates(ctx context.Context, w *stages.Work, in statesIn) (statesOut, error) {
	sample, err := in.variables(ctx, w)
	if err != nil {
		return statesOut{}, err
	}
	rounds, err := winners(in.Tuples, sample)
	if err != nil {
		return statesOut{}, err
	}
	if err := census(ctx, w, sample.Images, rounds, in.Top); err != nil {
		return statesOut{}, err
	}
	alignments, err := in.alignments(ctx, w, sample, rounds)
	if err != nil {
		return statesOut{}, err
	}
	var out statesOut
	var means []float64
	var labels stages.Labels
	var names []string
	for i, r := range rounds {
		for rank, s := range r.states {
			name := sample.formatState(r.pixels, s.levels)
			out.States = append(out.States, stateRow{r.round, rank + 1, s.count, name, alignments[i]})
			means = append(means, s.mean...)
			labels.Codes = append(labels.Codes, int32(r.round))
			names = append(names, name)
		}
	}
	if in.Images != nil {
		shape := in.Images.Shape
		shape.Count = len(out.States)
		out.Images = stages.NewImages(shape, means).WithLabels(labels, names).WithMask(in.Images.Mask())
	}
	return out, nil
}

// variables reads the sample. Of a table it takes only the columns that the best tuples name.
func (in statesIn) variables(ctx context.Context, w *stages.Work) (variables, error) {
	if in.Table == nil {
		return imageVariables("images", in.Images)
	}
	best, err := bestOfEachRound(in.Tuples)
	if err != nil {
		return variables{}, err
	}
	var names []string
	for _, row := range best {
		own, err := splitWords(row.Pixels)
		if err != nil {
			return variables{}, err
		}
		names = append(names, own...)
	}
	slices.Sort(names)
	return tableVariables(ctx, w, "table", in.Table, slices.Compact(names))
}

// state is one value for each pixel of a tuple, and the images that have it.
type state struct {
	levels string // a byte for each pixel
	count  int
	mean   []float64
}

// census counts the states of each round's tuple, and averages the images in the commonest.
func census(ctx context.Context, w *stages.Work, images *stages.Images, rounds []winner, top int) error {
	w.Expect(2 * len(rounds) * images.Count) // each round reads them twice
	return w.Each(ctx, len(rounds), 1, func(_, i, _ int) (err error) {
		r := &rounds[i]
		r.histogram, err = countStates(ctx, w, images, r.pixels)
		if err != nil {
			return err
		}
		r.states = r.histogram[:min(top, len(r.histogram))]
		return averageStates(ctx, w, images, r.pixels, r.states)
	})
}

// countStates returns every state that occurs, the commonest first.
func countStates(ctx context.Context, w *stages.Work, images *stages.Images, pixels []int) ([]*state, error) {
	all := map[string]*state{}
	err := eachImage(ctx, w, images, pixels, func(levels, _ []uint8) {
		s := all[string(levels)]
		if s == nil {
			s = &state{levels: string(levels)}
			all[s.levels] = s
		}
		s.count++
	})
	return slices.SortedFunc(maps.Values(all), func(a, b *state) int {
		return cmp.Or(cmp.Compare(b.count, a.count), cmp.Compare(b.levels, a.levels))
	}), err
}

// averageStates gives some states their means. It reads the images again, so that only those states need room for one.
func averageStates(ctx context.Context, w *stages.Work, images *stages.Images, pixels []int, states []*state) error {
	means, err := stages.Make[float64](ctx, w, "the means of the states", len(states), images.Size())
	if err != nil {
		return err
	}
	sums := map[string][]float64{}
	for i, s := range states {
		s.mean = means[i*images.Size():][:images.Size()]
		sums[s.levels] = s.mean
	}
	err = eachImage(ctx, w, images, pixels, func(levels, image []uint8) {
		sum := sums[string(levels)]
		for i, level := range image[:len(sum)] {
			sum[i] += float64(level)
		}
	})
	for _, s := range states {
		for i := range s.mean {
			s.mean[i] /= float64(s.count)
		}
	}
	return err
}

// eachImage shows visit every image in turn, and its levels at the given pixels.
func eachImage(
	ctx context.Context, w *stages.Work, images *stages.Images, pixels []int, visit func(levels, image []uint8),
) error {
	var buffer []uint8
	levels := make([]uint8, len(pixels))
	batch := 1 + 1<<18/images.Size()
	for from := 0; from < images.Count && ctx.Err() == nil; from += batch {
		to := min(from+batch, images.Count)
		for image := range slices.Chunk(images.ReadBytes(&buffer, from, to), images.Size()) {
			for i, pixel := range pixels {
				levels[i] = image[pixel]
			}
			visit(levels, image)
		}
		w.Advance(to - from)
	}
	return ctx.Err()
}
