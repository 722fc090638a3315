package categorize

import (
	"context"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/internal/kernel"
)

// whole is a share of 1 in 16 bits. Shares are rounded down, so a vector's add up to no more, and sums cannot overflow.
const whole = 1<<16 - 1

// panelWidth is the number of vectors that are screened at a time.
const panelWidth = kernel.OverlapWidth

// vectors returns vector k of a set, read-only: in its own memory, or in *buffer, which grows as needed.
type vectors func(buffer *[]float64, k int) []float64

// index keeps a rough copy of each of a set of vectors: its pools, as 16-bit shares of its total.
type index struct {
	pooling
	vector vectors
	totals []float64
	shares []uint16 // in panels, for kernel.Overlaps
}

// newIndex indexes count vectors.
func newIndex(ctx context.Context, w *stages.Work, p pooling, count int, vector vectors) (*index, error) {
	if err := p.check(); err != nil {
		return nil, err
	}
	x := &index{pooling: p, vector: vector, totals: make([]float64, count)}
	var err error
	x.shares, err = stages.Make[uint16](ctx, w, "the vectors to compare", x.panels(), panelWidth, p.pools())
	if err != nil {
		return nil, err
	}
	return x, w.Each(ctx, count, 4*panelWidth, func(_, from, to int) error {
		var buffer []float64
		pools := make([]float64, p.pools())
		for k := from; k < to; k++ {
			x.set(k, vector(&buffer, k), pools)
		}
		return nil
	})
}

// count returns the number of vectors.
func (x *index) count() int { return len(x.totals) }

// panels returns the number of panels that they take up.
func (x *index) panels() int { return (x.count() + panelWidth - 1) / panelWidth }

// panelSize returns the number of shares in a panel.
func (x *index) panelSize() int { return x.pools() * panelWidth }

// set records that vector k has changed, or is a new last one. scratch has room for its pools.
func (x *index) set(k int, vector, scratch []float64) {
	if k == x.count() {
		x.totals = append(x.totals, 0)
		if k%panelWidth == 0 {
			x.shares = append(x.shares, make([]uint16, x.panelSize())...)
		}
	}
	pools, total := x.pool(scratch, vector)
	x.totals[k] = total
	scale, column := whole/max(total, faintest), x.shares[k/panelWidth*x.panelSize()+k%panelWidth:]
	for i, pool := range pools {
		column[i*panelWidth] = uint16(pool * scale)
	}
}

// reset forgets every vector.
func (x *index) reset() { x.totals, x.shares = x.totals[:0], x.shares[:0] }

// query is a vector that is ready to be looked up in any index of its pooling.
type query struct {
	vector []float64
	total  float64
	terms  []kernel.Term // the shares of its pools that are not empty
	pools  []float64     // where they are not the vector itself
}

// prepare makes q stand for vector, which it keeps.
func (q *query) prepare(p pooling, vector []float64) {
	if q.pools == nil {
		q.pools, q.terms = make([]float64, p.pools()), make([]kernel.Term, p.pools())
	}
	pools, total := p.pool(q.pools, vector)
	scale, terms, n := whole/max(total, faintest), q.terms[:len(pools)], 0
	for i, pool := range pools {
		terms[n] = kernel.NewTerm(i, uint16(pool*scale))
		if pool > 0 {
			n++
		}
	}
	q.vector, q.total, q.terms = vector, total, terms[:n]
}

// blank reports whether the vector is all zero, and so has no direction.
func (q *query) blank() bool { return q.total < faintest }

// least returns a sum of minima of shares that every vector with this similarity to q must reach. Pooling lowers
// nothing, rounding down takes at most 1 from each term, and 1 more covers the rounding of floats many times over.
func (q *query) least(similarity float64) int {
	return max(0, int(similarity*whole)-len(q.terms)-1)
}
