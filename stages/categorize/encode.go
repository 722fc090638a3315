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
	Grid       int            `xp:"grid" default:"1" min:"1" doc:"count apart in grid×grid parts of the image, which keeps a sense of where things are"`
	Soft       bool           `xp:"soft" default:"false" doc:"a window adds its similarity to each of its few best prototypes, instead of 1 to the best"`
	Few        int            `xp:"few" default:"3" min:"1" doc:"how many prototypes that is, with soft"`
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
	err = s.each(ctx, w, func(m *matcher) func(i int) error {
		counts := make([]float64, features.Columns)
		return func(i int) error {
			err := tally(ctx, m, in, counts)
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

// tally adds the windows of m's image to counts. The grid divides their positions as evenly as it can.
func tally(ctx context.Context, m *matcher, in encodeIn, counts []float64) error {
	few := 1
	if in.Soft {
		few = in.Few
	}
	for left := range m.across {
		partColumn := left * in.Grid / m.across
		err := m.column(ctx, left, few, func(top int, best []match) {
			part := counts[(top*in.Grid/m.down*in.Grid+partColumn)*m.prototypes.count():]
			for _, b := range best {
				if in.Soft {
					part[b.k] += b.similarity
				} else {
					part[b.k]++
				}
			}
		})
		if err != nil {
			return err
		}
	}
	return nil
}
