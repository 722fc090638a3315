package tuples

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/xp/xp/stages"
)

// States is the stage `states`.
var States = stages.Define("states", "Lists the commonest states of each round's best tuple, with the mean image of each.", listStates)

type statesIn struct {
	Images *stages.Images           `xp:"images" doc:"what to count, usually the sample that was searched"`
	Tuples stages.Rows[listedTuple] `xp:"tuples" doc:"from a tuples stage: any table with round, rank and pixels"`
	Top    int                      `xp:"top" default:"20" min:"1" doc:"how many states to take of each tuple; ties go to the higher state"`
}

type stateRow struct {
	Round int    `xp:"round" doc:"the tuple's"`
	Rank  int    `xp:"rank" doc:"within the round, from 1"`
	Count int    `xp:"count" doc:"the number of images in the state"`
	State string `xp:"state" doc:"the level of each of the tuple's pixels, with spaces between"`
}

type statesOut struct {
	States stages.Rows[stateRow] `xp:"states" doc:"the states, the commonest first"`
	Images *stages.Images        `xp:"images" doc:"the mean image of each row of states, labelled by its round and named by its state"`
}

func listStates(ctx context.Context, w *stages.Work, in statesIn) (statesOut, error) {
	rounds, err := in.census(ctx, w)
	if err != nil {
		return statesOut{}, err
	}
	rows := stages.Rows[stateRow]{}
	var means [][]float64
	var labels stages.Labels
	var names []string
	for _, r := range rounds {
		for rank, s := range r.states {
			name := strings.Trim(fmt.Sprint([]uint8(s.levels)), "[]")
			rows = append(rows, stateRow{r.round, rank + 1, s.count, name})
			means, labels.Codes, names = append(means, s.mean), append(labels.Codes, int32(r.round)), append(names, name)
		}
	}
	shape := in.Images.Shape
	shape.Count = len(rows)
	return statesOut{rows, stages.NewImages(shape, slices.Concat(means...)).WithLabels(labels, names)}, nil
}

// state is one value for each pixel of a tuple, and the images that have it.
type state struct {
	levels string // a byte for each pixel
	count  int
	mean   []float64
}

// census returns each round's best tuple, with its commonest states.
func (in statesIn) census(ctx context.Context, w *stages.Work) ([]winner, error) {
	if in.Images.IsFloat() {
		return nil, needsLevels("images")
	}
	rounds, err := winners(in.Tuples, in.Images.Shape)
	if err != nil {
		return nil, err
	}
	w.Expect(2 * len(rounds) * in.Images.Count) // each round reads them twice
	return rounds, w.Each(ctx, len(rounds), 1, func(_, i, _ int) (err error) {
		rounds[i].states, err = commonestStates(ctx, w, in.Images, rounds[i].pixels, in.Top)
		return err
	})
}

// commonestStates reads the images twice, so that only the states which it returns need room for a mean.
func commonestStates(ctx context.Context, w *stages.Work, images *stages.Images, pixels []int, top int) ([]*state, error) {
	all := map[string]*state{}
	err := eachImage(ctx, w, images, pixels, func(levels, _ []uint8) {
		s := all[string(levels)]
		if s == nil {
			s = &state{levels: string(levels)}
			all[s.levels] = s
		}
		s.count++
	})
	if err != nil {
		return nil, err
	}
	states := slices.SortedFunc(maps.Values(all), func(a, b *state) int {
		return cmp.Or(cmp.Compare(b.count, a.count), cmp.Compare(b.levels, a.levels))
	})
	states = states[:min(top, len(states))]
	means, err := stages.Make[float64](ctx, w, "the means of the states", len(states), images.Size())
	if err != nil {
		return nil, err
	}
	for i, s := range states {
		s.mean = means[i*images.Size():][:images.Size()]
	}
	err = eachImage(ctx, w, images, pixels, func(levels, image []uint8) {
		if sum := all[string(levels)].mean; sum != nil {
			for i, level := range image[:len(sum)] {
				sum[i] += float64(level)
			}
		}
	})
	for _, s := range states {
		for i := range s.mean {
			s.mean[i] /= float64(s.count)
		}
	}
	return states, err
}

// eachImage shows visit every image in turn, and its levels at the given pixels.
func eachImage(ctx context.Context, w *stages.Work, images *stages.Images, pixels []int, visit func(levels, image []uint8)) error {
	var buffer []uint8
	levels, batch := make([]uint8, len(pixels)), 1+1<<18/images.Size()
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
