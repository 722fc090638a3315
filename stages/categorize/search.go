package categorize

import (
	"math/bits"
	"slices"

	"github.com/xp/xp/stages/internal/kernel"
	"github.com/xp/xp/stages/internal/slice"
)

// tie is how close two similarities, or a similarity and a threshold, must be to count as equal.
const tie = 1e-12

// match is one vector of an index, and its similarity to a query.
type match struct {
	k          int
	similarity float64
}

// wanted describes a shortlist: every vector that comes within margin of the few best, and is not below floor.
type wanted struct {
	few           int
	margin, floor float64
}

// best asks for all that [rank] needs to choose the few best.
func best(few int) wanted { return wanted{few: few, margin: tie} }

// cutoff returns the least similarity that is still wanted, given some matches in falling order.
func (w wanted) cutoff(found []match) float64 {
	if len(found) < w.few {
		return w.floor
	}
	return max(w.floor, found[w.few-1].similarity-w.margin)
}

// insert adds a match to a list in falling order.
func insert(found []match, m match) []match {
	found = append(found, m)
	i := len(found) - 1
	for ; i > 0 && found[i-1].similarity < m.similarity; i-- {
		found[i] = found[i-1]
	}
	found[i] = m
	return found
}

// rank returns the few best of a list in falling order, which it reorders. Each is the first of those that tie for best
// among the rest.
func rank(found []match, few int) []match {
	few = min(few, len(found))
	for i := range few {
		first := i
		for j := i + 1; j < len(found) && found[j].similarity >= found[i].similarity-tie; j++ {
			if found[j].k < found[first].k {
				first = j
			}
		}
		for ; first > i; first-- {
			found[first], found[first-1] = found[first-1], found[first]
		}
	}
	return found[:few]
}

// search is one thread's scratch space for looking queries up in an index.
// The shortlists that it gives are in falling order, and last until its next use.
type search struct {
	*index
	bounds      []uint16
	first, rest []uint64 // a bit for each bound
	found       []match
	buffer      []float64
	_           [64]byte // keeps the searches of two threads out of one cache line
}

// searches returns a search for each of that many threads.
func (x *index) searches(threads int) []search {
	return slices.Repeat([]search{{index: x}}, threads)
}

// shortlist returns the wanted matches of a query. A blank one has none.
func (s *search) shortlist(q *query, want wanted) []match {
	bounds := resized(&s.bounds, s.panels()*panelWidth)
	return s.decide(q, want, bounds, kernel.Overlaps(bounds, q.terms, s.shares, s.pools()))
}

// together is a good number of queries for [search.shortlists].
const together = 32

// shortlists is shortlist for several queries, which share each part of a large index while it is in the processor's
// cache.
func (s *search) shortlists(queries []query, want wanted, use func(i int, found []match)) {
	const cachedShares = 8 << 10
	columns, step := s.panels()*panelWidth, max(1, cachedShares/s.panelSize())*panelWidth
	bounds, largest := resized(&s.bounds, len(queries)*columns), make([]uint16, len(queries))
	for from := 0; from < columns; from += step {
		for i := range queries {
			part := bounds[i*columns:][from:min(from+step, columns)]
			largest[i] = max(largest[i], kernel.Overlaps(part, queries[i].terms, s.shares[from*s.pools():], s.pools()))
		}
	}
	for i := range queries {
		use(i, s.decide(&queries[i], want, bounds[i*columns:][:columns], largest[i]))
	}
}

// decide works out the similarities that have the highest bounds, which shows how high a bound must be to matter,
// and then those of the rest that reach it.
func (s *search) decide(q *query, want wanted, bounds []uint16, largest uint16) []match {
	s.found = s.found[:0]
	if q.blank() || int(largest) < q.least(want.floor) {
		return nil
	}
	first, rest := resized(&s.first, len(bounds)/panelWidth), resized(&s.rest, len(bounds)/panelWidth)
	level := markHighest(first, bounds, int(largest), want.few)
	if least := s.compare(q, want, bounds, first); least < level {
		kernel.AtLeast(rest, bounds, uint16(least))
		for panel, mask := range first {
			rest[panel] &^= mask
		}
		s.compare(q, want, bounds, rest)
	}
	return s.found
}

// markHighest marks about the few highest bounds, by bisection, and returns the level that they reach.
func markHighest(masks []uint64, bounds []uint16, largest, few int) (level int) {
	if few == 1 {
		kernel.AtLeast(masks, bounds, uint16(largest))
		return largest
	}
	const stride, precision = whole / 16, whole / 256
	for low, high := 0, largest; ; {
		level = max(high-stride, (low+high)/2)
		kernel.AtLeast(masks, bounds, uint16(level))
		spare := -few
		for _, mask := range masks {
			spare += bits.OnesCount64(mask)
		}
		if spare < 0 {
			high = level
		} else {
			low = level
		}
		if spare >= 0 && (spare <= few/2 || high-low < precision) || level == 0 {
			return level
		}
	}
}

// compare adds the marked vectors that are wanted to s.found. It returns the least bound that could still matter.
func (s *search) compare(q *query, want wanted, bounds []uint16, masks []uint64) (least int) {
	found := s.found
	cutoff := want.cutoff(found)
	least = q.least(cutoff)
	for panel, mask := range masks {
		for ; mask != 0; mask &= mask - 1 {
			k := panel*panelWidth + bits.TrailingZeros64(mask)
			if int(bounds[k]) < least || k >= s.count() || s.totals[k] < faintest {
				continue
			}
			if similarity := overlap(q.vector, q.total, s.vector(&s.buffer, k), s.totals[k]); similarity >= cutoff {
				found = insert(found, match{k, similarity})
				cutoff = want.cutoff(found)
				least = q.least(cutoff)
				for found[len(found)-1].similarity < cutoff {
					found = found[:len(found)-1]
				}
			}
		}
	}
	s.found = found
	return least
}

// overlap returns the similarity of two vectors, given their totals.
func overlap(x []float64, xTotal float64, y []float64, yTotal float64) float64 {
	return kernel.Overlap(yTotal/xTotal, x, y) / yTotal
}

// resized gives *buffer that length, with any content, and returns it.
func resized[T any](buffer *[]T, length int) []T {
	if length != len(*buffer) {
		*buffer = slice.Resize(*buffer, length)
	}
	return *buffer
}
