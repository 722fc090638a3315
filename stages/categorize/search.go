package categorize

import (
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

// keep returns the matches that are wanted, in falling order and in their own memory.
func (w wanted) keep(matches []match) []match {
	found := matches[:0]
	cutoff := w.floor
	for _, m := range matches {
		if m.similarity < cutoff {
			continue
		}
		found = insert(found, m)
		cutoff = w.cutoff(found)
		for found[len(found)-1].similarity < cutoff {
			found = found[:len(found)-1]
		}
	}
	return found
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

// together is a good number of queries for [index.bound].
const together = 32

// search is one thread's scratch space for looking queries up in an index. Its methods take a query whose bounds are
// set, and use those up. What they return lasts until the next call.
type search struct {
	*index
	candidates           []int32
	fineBounds, top      []uint16
	similarities, buffer []float64
	found                []match
	least                int      // the lowest bound that matters
	rest                 []int32  // the vectors that reach it, and are yet to be compared
	_                    [64]byte // keeps the searches of two threads out of one cache line
}

// twoSearches returns what [gatherTwo] needs.
func (x *index) twoSearches() [2]search { return [2]search{{index: x}, {index: x}} }

// searches returns a search for each of that many threads.
func (x *index) searches(threads int) []search {
	return slices.Repeat([]search{{index: x}}, threads)
}

// shortlist returns the wanted matches of a query, in falling order. A blank one has none.
func (s *search) shortlist(q *query, want wanted) []match {
	s.gather(q, want)
	return want.keep(s.found)
}

// nearest returns the few best matches after a gather for best(few), as [rank] chooses them, but in any order.
func (s *search) nearest(few int) []match {
	if len(s.found) <= few {
		return s.found
	}
	return rank(best(few).keep(s.found), few)
}

// gather sets s.found to the wanted matches of a query and perhaps others, in any order.
func (s *search) gather(q *query, want wanted) {
	s.findLeast(q, want)
	s.findRest(q)
	s.compareRest(q, want)
}

// gatherTwo is gather for one or two queries, each with its own search. A step mostly waits for the one before it,
// so the two take turns, and the processor works on both at once.
func gatherTwo(searches *[2]search, queries []query, want wanted) {
	for i := range queries {
		searches[i].findLeast(&queries[i], want)
	}
	for i := range queries {
		searches[i].findRest(&queries[i])
	}
	for i := range queries {
		searches[i].compareRest(&queries[i], want)
	}
}

// nothingMatters, as the least bound, means that no vector can be a match.
const nothingMatters = -1

// findLeast finds out how high a bound must be to matter. It may compare the vectors whose bounds are highest.
func (s *search) findLeast(q *query, want wanted) {
	s.found = s.found[:0]
	switch {
	case q.blank() || s.count() == 0:
		s.least = nothingMatters
	case s.boundsAreClose(q):
		s.least = q.pooled.leastWanted(want, s.highLevel(q, want.few))
	case want.few == 1:
		s.least = s.compareHighest(q, want)
	default:
		s.least = s.compareFewHighest(q, want)
	}
}

// boundsAreClose reports whether a query's bounds are its similarities, but for a slight rounding.
func (s *search) boundsAreClose(q *query) bool {
	const slight = whole / 256
	return !s.squares && q.pooled.positive <= slight
}

// findRest lists the other vectors whose bounds matter.
func (s *search) findRest(q *query) {
	s.rest = nil
	if s.least == 0 { // all are found again
		s.found = s.found[:0]
	}
	if s.least != nothingMatters {
		s.rest = s.reaching(q, s.least)
	}
}

func (s *search) compareRest(q *query, want wanted) {
	if len(s.rest) > 0 {
		s.compare(q, s.narrow(q, want, s.rest))
	}
}

// compareHighest adds the vector that has the highest bound to s.found, if it may be wanted, and sets that bound to 0.
// It returns the least bound that still matters.
func (s *search) compareHighest(q *query, want wanted) (least int) {
	k := kernel.Highest(q.bounds)
	least = q.pooled.least(want.floor)
	if int(q.bounds[k]) < max(1, least) {
		return least
	}
	q.bounds[k] = 0
	similarity := overlap(q.vector, q.total, s.vector(&s.buffer, k), s.totals[k])
	s.found = append(s.found, match{k, similarity})
	return max(least, q.pooled.least(similarity-want.margin))
}

// compareFewHighest is compareHighest for about a few vectors.
func (s *search) compareFewHighest(q *query, want wanted) (least int) {
	highest := s.reaching(q, max(s.highLevel(q, want.few), q.pooled.least(want.floor)))
	for _, k := range highest {
		q.bounds[k] = 0
	}
	s.compare(q, s.narrow(q, want, highest))
	s.found = want.keep(s.found)
	return q.pooled.least(want.cutoff(s.found))
}

// highLevel returns a level that a few bounds reach, and not many more.
func (s *search) highLevel(q *query, few int) int {
	const mostByLanes = kernel.OverlapLanes / 2
	level := int(kernel.Reached(q.bounds, min(few, mostByLanes)))
	if few <= mostByLanes {
		return level
	}
	for stride := whole / 256; level > 0 && len(s.reaching(q, level)) < few; stride += stride / 2 {
		level = max(0, level-stride)
	}
	return level
}

// reaching returns the vectors whose bounds reach a level.
func (s *search) reaching(q *query, level int) []int32 {
	found := kernel.Reaching(resized(&s.candidates, len(q.bounds)), q.bounds, uint16(level))
	if level == 0 {
		return found[:s.count()] // the other bounds stand for no vector
	}
	return found
}

// compare adds the candidates to s.found, unless they are blank.
func (s *search) compare(q *query, candidates []int32) {
	found := s.found
	if s.packed != nil {
		similarities := resized(&s.similarities, s.count())
		kernel.Similarities(similarities, q.vector, q.total, s.packed, s.totals, candidates)
		for i, k := range candidates {
			found = append(found, match{int(k), similarities[i]})
		}
	} else {
		for _, k := range candidates {
			if total := s.totals[k]; total >= faintest {
				found = append(found, match{int(k), overlap(q.vector, q.total, s.vector(&s.buffer, int(k)), total)})
			}
		}
	}
	s.found = found
}

// narrow keeps the candidates that may still be wanted, going by their fine shares, if they are enough to pay for that.
func (s *search) narrow(q *query, want wanted, candidates []int32) []int32 {
	if !s.squares || len(candidates)-2 <= want.few {
		return candidates
	}
	q.refine()
	bounds := resized(&s.fineBounds, len(q.bounds))[:len(candidates)]
	kernel.OverlapsOf(bounds, q.fine.values, s.fine, candidates)
	least := max(q.fine.leastWanted(want, s.lastOfLargest(bounds, want.few)), q.fine.least(want.cutoff(s.found)))
	kept := 0
	for i, k := range candidates {
		candidates[kept] = k
		if int(bounds[i]) >= least {
			kept++
		}
	}
	return candidates[:kept]
}

// lastOfLargest returns the least of the few largest values.
func (s *search) lastOfLargest(values []uint16, few int) int {
	if few == 1 {
		return int(slices.Max(values))
	}
	top := resized(&s.top, few) // in falling order
	clear(top)
	for _, value := range values {
		if value <= top[few-1] {
			continue
		}
		for i, other := range top {
			top[i], value = max(value, other), min(value, other)
		}
	}
	return int(top[few-1])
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
