package categorize

import (
	"context"
	"slices"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/internal/kernel"
)

// whole is a share of 1 in 16 bits. Shares are rounded down, so a vector's add up to no more, and sums cannot overflow.
const whole = 1<<16 - 1

// panelWidth is the number of vectors that are screened at a time.
const panelWidth = kernel.OverlapWidth

// vectors returns vector k of a set, read-only: in its own memory, or in *buffer, which grows as needed.
type vectors func(buffer *[]float64, k int) []float64

// sketch is a vector with a rough copy of it, in 16-bit shares of its total.
type sketch struct {
	vector []float64
	total  float64
	pooled shares
	fine   shares // of its entries, where pools are squares; see [sketch.refine]

	refined bool
	pools   []float64 // scratch
}

// shares is the parts of a vector, each as a share of [whole].
type shares struct {
	values   []uint16 // followed by zeros, up to a length that suits the kernels
	positive int      // the number of parts that were above 0 before rounding
}

// draw makes s a sketch of vector, which it keeps. It must be given the same pooling each time.
func (s *sketch) draw(p pooling, vector []float64) {
	pools, total := p.pool(resized(&s.pools, p.pools()), vector)
	s.drawPooled(p, vector, pools, total)
}

// drawPooled is draw for a vector whose pools and total are known.
func (s *sketch) drawPooled(p pooling, vector, pools []float64, total float64) {
	if s.pooled.values == nil {
		s.pooled.values = make([]uint16, roundUp(p.pools(), kernel.ReachGroup))
		s.fine.values = make([]uint16, p.fineSize())
	}
	s.vector = vector
	s.total = total
	s.pooled.positive = kernel.Shares(s.pooled.values, s.scale(), pools)
	s.refined = !p.squares
}

// refine works out the fine shares, which most queries never need.
func (s *sketch) refine() {
	if !s.refined {
		s.fine.positive = kernel.Shares(s.fine.values, s.scale(), s.vector)
		s.refined = true
	}
}

// scale returns the factor that turns an entry into its share.
func (s *sketch) scale() float64 {
	if s.blank() {
		return 0
	}
	return whole / s.total
}

// blank reports whether the vector is all zero, and so has no direction.
func (s *sketch) blank() bool { return s.total < faintest }

// least returns a sum of minima with these shares that every vector with this similarity must reach. Pooling lowers
// nothing, rounding down takes at most 1 from each term, and 1 more covers the rounding of floats many times over.
func (s *shares) least(similarity float64) int {
	return max(0, int(similarity*whole)-s.positive-1)
}

// leastWanted is least for the vectors that are still wanted, given a sum of minima that a few of them reach. The
// shares must not be pooled, so that a sum can only fall short of the similarity.
func (s *shares) leastWanted(want wanted, reached int) int {
	margin := int(want.margin*whole) + 1
	return max(s.least(want.floor), reached-margin-s.positive-1)
}

// query is a vector that is ready to be looked up in any index of its pooling.
type query struct {
	sketch
	rows []int32 // the pools that count: all, or those whose shares are not 0

	// bounds has, for each vector of an index, the sum of minima of its pooled shares and the query's; and then zeros.
	bounds []uint16

	all, some []int32 // what rows may be
}

// prepare makes q stand for vector, which it keeps.
func (q *query) prepare(p pooling, vector []float64) {
	pools, total := p.pool(resized(&q.pools, p.pools()), vector)
	q.preparePooled(p, vector, pools, total)
}

// preparePooled is prepare for a vector whose pools and total are known.
func (q *query) preparePooled(p pooling, vector, pools []float64, total float64) {
	if q.all == nil {
		q.all = make([]int32, p.pools())
		for i := range q.all {
			q.all[i] = int32(i)
		}
	}
	q.drawPooled(p, vector, pools, total)
	q.rows = q.all
	if q.blank() {
		q.rows = nil
	} else if q.pooled.positive < len(q.all)-len(q.all)/8 { // enough are empty to pay for finding them
		room := resized(&q.some, len(q.pooled.values))
		q.rows = kernel.Reaching(room, q.pooled.values, 1) // the padding is 0, and so is left out
	}
}

// rebound brings the query's bound for vector k up to date with its new sketch.
func (q *query) rebound(k int, changed *sketch) {
	kernel.OverlapsOf(q.bounds[k:], q.pooled.values, changed.pooled.values, []int32{0})
}

// index keeps a sketch of each of a set of vectors.
type index struct {
	pooling
	vector vectors
	packed []float64 // if set, all the vectors, one after another; none may be blank
	totals []float64
	pooled []uint16 // in panels, for kernel.Overlaps
	fine   []uint16 // one vector after another, for kernel.OverlapsOf
}

// newIndex indexes count vectors.
func newIndex(ctx context.Context, w *stages.Work, p pooling, count int, vector vectors) (*index, error) {
	const what = "the vectors to compare"
	x := &index{pooling: p, vector: vector, totals: make([]float64, count)}
	var err error
	x.pooled, err = stages.Make[uint16](ctx, w, what, roundUp(count, panelWidth), p.pools())
	if err != nil {
		return nil, err
	}
	x.fine, err = stages.Make[uint16](ctx, w, what, count, p.fineSize())
	if err != nil {
		return nil, err
	}
	return x, w.Each(ctx, count, panelWidth, func(_, from, to int) error {
		var buffer []float64
		var s sketch
		for k := from; k < to; k++ {
			s.draw(p, vector(&buffer, k))
			x.set(k, &s)
		}
		return nil
	})
}

// count returns the number of vectors.
func (x *index) count() int { return len(x.totals) }

// set records that vector k has changed, or is a new last one.
func (x *index) set(k int, s *sketch) {
	s.refine()
	x.makeRoomFor(k)
	x.totals[k] = s.total
	copy(x.fine[k*len(s.fine.values):], s.fine.values)
	column := x.column(k)
	for row, share := range s.pooled.values[:x.pools()] {
		column[row*panelWidth] = share
	}
}

// copyFrom is like [index.set], but takes the sketch from vector i of another index.
func (x *index) copyFrom(k int, other *index, i int) {
	x.makeRoomFor(k)
	x.totals[k] = other.totals[i]
	size := x.fineSize()
	copy(x.fine[k*size:], other.fine[i*size:][:size])
	column, source := x.column(k), other.column(i)
	for row := range x.pools() {
		column[row*panelWidth] = source[row*panelWidth]
	}
}

// makeRoomFor lengthens the index if k is a new last vector.
func (x *index) makeRoomFor(k int) {
	if k < x.count() {
		return
	}
	x.totals = append(x.totals, 0)
	x.fine = extended(x.fine, x.fineSize())
	if k%panelWidth == 0 {
		x.pooled = extended(x.pooled, panelWidth*x.pools())
	}
}

// column returns the panels from vector k's first pooled share on. Its others follow, panelWidth apart.
func (x *index) column(k int) []uint16 {
	return x.pooled[k/panelWidth*panelWidth*x.pools()+k%panelWidth:]
}

// reset forgets every vector.
func (x *index) reset() {
	x.totals = x.totals[:0]
	x.pooled = x.pooled[:0]
	x.fine = x.fine[:0]
}

// bound sets the queries' bounds.
func (x *index) bound(queries []query) {
	used := roundUp(x.count(), kernel.OverlapStep)
	for i := range queries {
		bounds := resized(&queries[i].bounds, roundUp(used, kernel.ReachGroup))
		clear(bounds[used:])
	}
	if len(queries) <= 2 {
		x.boundPart(queries, 0, used, x.pooled)
		return
	}

	// Many queries share each part of the index while it is in the processor's cache.
	const cachedShares = 128 << 10
	pools := x.pools()
	step := max(2, cachedShares/pools/kernel.OverlapStep) * kernel.OverlapStep
	for first := 0; first < used; first += panelWidth {
		end := min(first+panelWidth, used)
		for from := first; from < end; from += step {
			x.boundPart(queries, from, min(from+step, end), x.pooled[first*pools+from-first:])
		}
	}
}

// boundPart sets the queries' bounds for some vectors, given the panels from the first of those on.
func (x *index) boundPart(queries []query, from, to int, panels []uint16) {
	for len(queries) > 0 && from < to {
		a := &queries[0]
		pools := len(a.all)
		if len(queries) > 1 && len(a.rows) == pools && len(queries[1].rows) == pools {
			b := &queries[1]
			sharesA, sharesB := a.pooled.values[:pools], b.pooled.values[:pools]
			kernel.OverlapsOfTwo(a.bounds[from:to], b.bounds[from:to], sharesA, sharesB, a.all, panels)
			queries = queries[2:]
			continue
		}
		if !a.blank() {
			kernel.Overlaps(a.bounds[from:to], a.pooled.values[:pools], a.rows, panels)
		}
		queries = queries[1:]
	}
}

// extended returns shares with more zeros after them. Its room doubles, since fresh memory is slow to touch.
func extended(shares []uint16, more int) []uint16 {
	if len(shares)+more > cap(shares) {
		shares = slices.Grow(shares, max(more, len(shares)))
	}
	return append(shares, make([]uint16, more)...)
}

func roundUp(n, multiple int) int { return (n + multiple - 1) / multiple * multiple }
