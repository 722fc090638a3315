package categorize

import (
	"context"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/internal/kernel"
	"github.com/xp/xp/stages/internal/matrix"
	"github.com/xp/xp/stages/internal/slice"
)

type singles = matrix.Matrix[float32]

// roots is a matrix with a row for each of some samples: the sample scaled to sum 1, with its square roots taken, which
// gives it a length of 1. Features in 32 bits are not copied. Their rows are worked out whenever they are needed, which
// is about as quick as reading a copy.
type roots struct {
	count, size int
	stride      int // from one row to the next: a whole number of a product's panels, filled up with zeros

	stored []float32 // the rows; or else
	source []float32 // the samples, and
	scales []float64 // what gives each the sum 1
}

// newRoots returns the roots of a set. With store, it holds them whatever the set is.
func newRoots(ctx context.Context, w *stages.Work, set samples, store bool) (*roots, error) {
	x := &roots{count: set.count, size: set.size(), stride: roundUp(set.size(), kernel.PanelWidth[float32]())}
	if store || len(set.singles) == 0 {
		var err error
		x.stored, err = stages.Make[float32](ctx, w, "ridge", x.count, x.stride)
		if err != nil {
			return nil, err
		}
	} else {
		x.source = set.singles
		x.scales = make([]float64, x.count)
	}
	return x, w.Each(ctx, set.count, 256, func(_, from, to int) error {
		var buffer []float64
		for i := from; i < to; i++ {
			vector := set.vector(&buffer, i)
			scale := 1 / max(sum(vector), faintest)
			if x.source == nil {
				kernel.Roots(x.stored[i*x.stride:], scale, vector)
			} else {
				x.scales[i] = scale
			}
		}
		return nil
	})
}

// rows returns some rows, read-only: in their own memory, or in *buffer, which grows as needed.
func (x *roots) rows(buffer *[]float32, from, to int) singles {
	if x.source == nil {
		return x.view(x.stored[from*x.stride : to*x.stride])
	}
	*buffer = slice.Resize(*buffer, (to-from)*x.stride)
	x.fill(*buffer, from, to)
	return x.view(*buffer)
}

// manyRows is rows on w's threads.
func (x *roots) manyRows(ctx context.Context, w *stages.Work, buffer *[]float32, from, to int) (singles, error) {
	if x.source == nil {
		return x.rows(nil, from, to), nil
	}
	*buffer = slice.Resize(*buffer, (to-from)*x.stride)
	return x.view(*buffer), w.Each(ctx, to-from, 64, func(_, first, end int) error {
		x.fill((*buffer)[first*x.stride:], from+first, from+end)
		return nil
	})
}

func (x *roots) fill(dst []float32, from, to int) {
	for i := from; i < to; i++ {
		row := dst[(i-from)*x.stride:][:x.stride]
		kernel.Roots(row, x.scales[i], x.source[i*x.size:][:x.size])
		clear(row[x.size:])
	}
}

func (x *roots) view(data []float32) singles {
	return matrix.Of(data, len(data)/x.stride, x.stride).Part(0, 0, len(data)/x.stride, x.size)
}
