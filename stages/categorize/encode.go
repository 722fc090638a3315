package categorize

import (
	"context"
	"math"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/internal/features"
)

// Encode is the stage `encode`.
var Encode = stages.Define("encode",
	"Describes each image by how often each prototype is the best match of one of its windows.", encode)

type encodeIn struct {
	Images     stages.Value   `xp:"images,first" accepts:"images,array" doc:"what to describe: images, or features"`
	Prototypes *stages.Images `xp:"prototypes" doc:"from categorize; their size is the window's"`
	Counting
}

// Counting says how the matches of prototypes become features.
type Counting struct {
	Grid  int  `xp:"grid" default:"1" min:"1" doc:"counts separately in grid×grid parts of the image, which keeps a sense of where things are"`
	Soft  bool `xp:"soft" default:"false" doc:"counts a window for several of its nearest prototypes, each by its similarity, instead of once for the nearest"`
	Few   int  `xp:"few" default:"3" min:"1" max:"1000" doc:"with soft: how many prototypes a window counts for"`
	Blend bool `xp:"blend" default:"false" doc:"a window is shared between the parts round it, by how near their centres are, so a small shift changes the features little"`
}

type encodeOut struct {
	Features *stages.Array `xp:"features" doc:"ln(1 + count): a row for each image, with its label, and a column for each prototype in each part, the parts row by row"`
}

func encode(ctx context.Context, w *stages.Work, in encodeIn) (encodeOut, error) {
	images, err := features.AsImages(ctx, w, "images", in.Images)
	if err != nil {
		return encodeOut{}, err
	}
	counts, err := in.Apply(ctx, w, in.Prototypes, images)
	return encodeOut{counts}, err
}

// Apply returns the features of each image: ln(1 + count) for each prototype in each part.
func (in Counting) Apply(
	ctx context.Context, w *stages.Work, prototypes, images *stages.Images,
) (*stages.Array, error) {
	prototypes, images, err := splitAlike(ctx, w, prototypes, images)
	if err != nil {
		return nil, err
	}
	s, err := newScan(ctx, w, images, prototypes, false)
	if err != nil {
		return nil, err
	}
	if most := min(s.down, s.across); in.Grid > most {
		return nil, stages.BadSetting("grid",
			"a grid of %d is finer than the %d×%d positions of the window; use at most %d", in.Grid, s.down, s.across,
			most)
	}
	array := &stages.Array{Rows: images.Count, Columns: in.Grid * in.Grid * prototypes.Count, Labels: images.Labels()}
	array.Singles, err = stages.Make[float32](ctx, w, "the features", array.Rows, array.Columns)
	if err != nil {
		return nil, err
	}
	down, across := in.portions(s.down), in.portions(s.across)
	err = s.each(ctx, w, func(m *matcher) func(i int) error {
		counts := make([]float64, array.Columns)
		positions := make([]int32, array.Columns)
		return func(i int) error {
			err := in.tally(ctx, m, down, across, counts)
			logarithms(array.Singles[i*array.Columns:], counts, positions)
			clear(counts)
			return err
		}
	})
	return array, err
}

// portion is how much of a window goes to one row or column of the grid.
type portion struct {
	part   int
	weight float64
}

// portions returns where the windows at each of that many positions, down or across, are counted.
func (in Counting) portions(positions int) [][]portion {
	all := make([][]portion, positions)
	for p := range all {
		if !in.Blend {
			all[p] = []portion{{p * in.Grid / positions, 1}}
			continue
		}
		// The centre of part i is at i on this scale. Beyond the outer centres there is nothing to share with.
		place := (float64(p)+0.5)*float64(in.Grid)/float64(positions) - 0.5
		before, past := math.Modf(min(max(place, 0), float64(in.Grid-1)))
		all[p] = []portion{{int(before), 1 - past}}
		if past > 0 {
			all[p] = append(all[p], portion{int(before) + 1, past})
		}
	}
	return all
}

// tally adds the windows of m's image to counts.
func (in Counting) tally(ctx context.Context, m *matcher, down, across [][]portion, counts []float64) error {
	few := 1
	if in.Soft {
		few = in.Few
	}
	prototypes := m.prototypes.count()
	for left := range m.across {
		columns := across[left]
		err := m.column(ctx, left, few, func(top int, best []match) {
			if len(best) == 0 {
				return
			}
			if !in.Soft {
				best[0].similarity = 1
			}
			for _, row := range down[top] {
				part := counts[(row.part*in.Grid+columns[0].part)*prototypes:]
				weight := row.weight * columns[0].weight
				if len(columns) == 1 {
					addMatches(part, weight, best)
				} else {
					addMatchesTwice(part, part[prototypes:], weight, row.weight*columns[1].weight, best)
				}
			}
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func addMatches(counts []float64, weight float64, matches []match) {
	for _, m := range matches {
		counts[m.k] += weight * m.similarity
	}
}

// addMatchesTwice is addMatches for two neighbouring parts.
func addMatchesTwice(left, right []float64, leftWeight, rightWeight float64, matches []match) {
	for _, m := range matches {
		left[m.k] += leftWeight * m.similarity
		right[m.k] += rightWeight * m.similarity
	}
}
