package matrix

import (
	"context"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/internal/kernel"
	"github.com/xp/xp/stages/internal/slice"
)

// What a product does with the matrix that it writes to.
const (
	Set      = kernel.Set
	Add      = kernel.Add
	Subtract = kernel.Subtract
)

// A product is cut so that a strip of a stays in the first cache and a block of b in the second.
const (
	blockDepth  = 256 // terms that are summed before they join c; unlike the others, this shapes the rounding
	blockPanels = 12
	blockRows   = 128 * kernel.ProductRows
	packedRows  = 8 * blockRows // of a, held at once
)

// Multiplier holds the threads and the scratch space, some megabytes, for one product at a time.
// What its methods write to must not be a transposed view, nor overlap what they read. They stop when ctx ends.
type Multiplier[T kernel.Float] struct {
	work  *stages.Work
	left  []T
	right [][]T     // by worker
	edges []edge[T] // by worker
}

// edge has room for the last columns of a strip, where they are less than a panel.
type edge[T kernel.Float] [kernel.ProductRows * 16]T

// NewMultiplier returns a Multiplier that uses w's threads. With nil it stays on the caller's, as the body of a
// [stages.Work.Each] must.
func NewMultiplier[T kernel.Float](w *stages.Work) *Multiplier[T] {
	if w == nil {
		w = stages.NewWork(1)
	}
	return &Multiplier[T]{work: w, right: make([][]T, w.Threads()), edges: make([]edge[T], w.Threads())}
}

// Multiply sets c to a·b, or adds or subtracts that.
func (m *Multiplier[T]) Multiply(ctx context.Context, mode kernel.Mode, c, a, b Matrix[T]) error {
	return m.multiply(ctx, mode, c, a, b, false)
}

// Gram sets c to aᵀ·a, or adds or subtracts that from a symmetric c, in half the time of Multiply.
func (m *Multiplier[T]) Gram(ctx context.Context, mode kernel.Mode, c, a Matrix[T]) error {
	if err := m.UpperGram(ctx, mode, c, a); err != nil {
		return err
	}
	const band = 32
	return m.work.Each(ctx, c.Rows, band, func(_, from, to int) error {
		for j := range to {
			for i := max(from, j+1); i < to; i++ {
				c.Set(i, j, c.At(j, i))
			}
		}
		return nil
	})
}

// UpperGram is Gram for the diagonal of c and what lies above it, which is all that Cholesky reads. It may leave
// anything below.
func (m *Multiplier[T]) UpperGram(ctx context.Context, mode kernel.Mode, c, a Matrix[T]) error {
	return m.multiply(ctx, mode, c, a.T(), a, true)
}

// multiply may leave anything below c's diagonal if upper is set.
func (m *Multiplier[T]) multiply(ctx context.Context, mode kernel.Mode, c, a, b Matrix[T], upper bool) error {
	if a.Columns != b.Rows || c.Rows != a.Rows || c.Columns != b.Columns || c.ColumnStep != 1 {
		panic("matrix: the shapes of a product do not match")
	}
	for k := 0; k == 0 || k < a.Columns; k += blockDepth {
		for i := 0; i < c.Rows; i += packedRows {
			left, right := a.Part(i, k, packedRows, blockDepth), b.Part(k, 0, blockDepth, b.Columns)
			out := c.Part(i, 0, packedRows, c.Columns)
			if upper {
				right, out = right.Part(0, i, right.Rows, right.Columns), out.Part(0, i, out.Rows, out.Columns)
			}
			if err := m.multiplyShallow(ctx, mode, out, left, right, upper); err != nil {
				return err
			}
		}
		if mode == Set {
			mode = Add
		}
	}
	return nil
}

// multiplyShallow packs a once, for all workers, and shares out the blocks of c.
func (m *Multiplier[T]) multiplyShallow(ctx context.Context, mode kernel.Mode, c, a, b Matrix[T], upper bool) error {
	depth, width := a.Columns, kernel.PanelWidth[T]()
	packed := c.Columns > 4*width // for a few panels, packing a would take longer than reading it where it is
	if packed {
		m.left = slice.Resize(m.left, (a.Rows+kernel.ProductRows)*depth)
		err := m.work.Each(ctx, a.Rows, blockRows/2, func(_, from, to int) error {
			a.Part(from, 0, to-from, depth).T().Pack(m.left[from*depth:], kernel.ProductRows)
			return nil
		})
		if err != nil {
			return err
		}
	}
	columns := blockPanels * width
	down, across := (c.Rows+blockRows-1)/blockRows, (c.Columns+columns-1)/columns
	return m.work.Each(ctx, down*across, 1, func(worker, block, _ int) error {
		top, j := block%down*blockRows, (across-1-block/down)*columns // from the right, where a triangle has most work
		bottom := min(top+blockRows, c.Rows)
		if upper {
			bottom = min(bottom, j+columns)
		}
		if top >= bottom {
			return nil
		}
		part := b.Part(0, j, depth, columns)
		m.right[worker] = slice.Resize(m.right[worker], (part.Columns+width)*depth)
		edge := &m.edges[worker]
		part.Pack(m.right[worker], width)
		for i := top; i < bottom; i += kernel.ProductRows {
			skip := 0
			if upper {
				skip = max(0, i-j) / width * width
			}
			rows := a.Part(i, 0, kernel.ProductRows, depth)
			left := kernel.Factor[T]{Data: rows.Data, Next: a.RowStep, Step: a.ColumnStep}
			if packed {
				left = kernel.Factor[T]{Data: m.left[i*depth:], Next: 1, Step: kernel.ProductRows}
			}
			out := c.Part(i, j+skip, kernel.ProductRows, columns-skip)
			strip(mode, out, left, m.right[worker][skip*depth:], depth, edge)
		}
		return nil
	})
}

// strip computes up to ProductRows rows of c, given b packed.
func strip[T kernel.Float](mode kernel.Mode, c Matrix[T], a kernel.Factor[T], right []T, depth int, edge *edge[T]) {
	width := kernel.PanelWidth[T]()
	b := kernel.Factor[T]{Data: right, Next: width * depth, Step: width}
	kernel.Product(mode, c.Data, c.RowStep, a, b, c.Rows, c.Columns/width, depth)
	whole := c.Columns / width * width
	if whole == c.Columns {
		return
	}
	clear(edge[:]) // what an earlier strip left could grow without end
	for i := range c.Rows {
		copy(edge[i*width:], c.Row(i)[whole:])
	}
	b.Data = right[whole*depth:]
	kernel.Product(mode, edge[:], width, a, b, c.Rows, 1, depth)
	for i := range c.Rows {
		copy(c.Row(i)[whole:], edge[i*width:])
	}
}
