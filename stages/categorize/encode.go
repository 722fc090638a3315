package categorize

import (
	"context"
	"math"

	"github.com/xp/xp/stages"
)

// Encode is the stage `encode`.
var Encode = stages.Define("encode", "Describes each image by how often each prototype is the best match of one of its windows.", encode)

type encodeIn struct {
	Images     *stages.Images `xp:"images" doc:"what to describe"`
	Prototypes *stages.Images `xp:"prototypes" doc:"from categorize; their size is the window's"`
	Grid       int            `xp:"grid" default:"1" min:"1" doc:"counts separately in grid×grid parts of the image, which keeps a sense of where things are"`
	Soft       bool           `xp:"soft" default:"false" doc:"counts a window for several of its nearest prototypes, each by its similarity, instead of once for the nearest"`
	Few        int            `xp:"few" default:"3" min:"1" max:"1000" doc:"with soft: how many prototypes a window counts for"`
	Blend      bool           `xp:"blend" default:"false" doc:"a window is shared between the parts round it, by how near their centres are, so a small shift changes the features little"`
}

type encodeOut struct {
	Features *stages.Array `xp:"features" doc:"ln(1 + count): a row for each image, with its label, and a column for each prototype in each part, the parts row by row"`
}

func encode(ctx context.Context, w *stages.Work, in encodeIn) (encodeOut, error) {
	s, err := newScan(ctx, w, in.Images, in.Prototypes, false)
	if err != nil {
		return encodeOut{}, err
	}
	if most := min(s.down, s.across); in.Grid > most {
		return encodeOut{}, stages.BadSetting("grid", "a grid of %d is finer than the %d×%d positions of the window; use at most %d", in.Grid, s.down, s.across, most)
	}
	features := &stages.Array{Rows: in.Images.Count, Columns: in.Grid * in.Grid * in.Prototypes.Count}
	if features.Singles, err = stages.Make[float32](ctx, w, "the features", features.Rows, features.Columns); err != nil {
		return encodeOut{}, err
	}
	features.Labels = in.Images.Labels()
	down, across := in.portions(s.down), in.portions(s.across)
	err = s.each(ctx, w, func(m *matcher) func(i int) error {
		counts := make([]float64, features.Columns)
		return func(i int) error {
			err := in.tally(ctx, m, down, across, counts)
			row := features.Singles[i*features.Columns:]
			for c, count := range counts {
				if count > 0 {
					row[c], counts[c] = float32(math.Log1p(count)), 0
				}
			}
			return err
		}
	})
	return encodeOut{features}, err
}

// portion is how much of a window goes to one row or column of the grid.
type portion struct {
	part   int
	weight float64
}

// portions returns where the windows at each of that many positions, down or across, are counted.
func (in encodeIn) portions(positions int) [][]portion {
	all := make([][]portion, positions)
	for p := range all {
		if !in.Blend {
			all[p] = []portion{{p * in.Grid / positions, 1}}
			continue
		}
		// The centre of part i is at i on this scale. Beyond the outer centres there is nothing to share with.
		place := (float64(p)+0.5)*float64(in.Grid)/float64(positions) - 0.5
		before, past := math.Modf(min(max(place, 0), float64(in.Grid-1)))
		if all[p] = []portion{{int(before), 1 - past}}; past > 0 {
			all[p] = append(all[p], portion{int(before) + 1, past})
		}
	}
	return all
}

// tally adds the windows of m's image to counts.
func (in encodeIn) tally(ctx context.Context, m *matcher, down, across [][]portion, counts []float64) error {
	few := 1
	if in.Soft {
		few = in.Few
	}
	for left := range m.across {
		err := m.column(ctx, left, few, func(top int, best []match) {
			for _, row := range down[top] {
				for _, column := range across[left] {
					part, weight := counts[(row.part*in.Grid+column.part)*m.prototypes.count():], row.weight*column.weight
					for _, b := range best {
						if in.Soft {
							part[b.k] += weight * b.similarity
						} else {
							part[b.k] += weight
						}
					}
				}
			}
		})
		if err != nil {
			return err
		}
	}
	return nil
}
