package symmetry

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync/atomic"

	"github.com/xp/xp/stages"
)

// scorer measures the divergence between a sample's patterns and the same patterns permuted.
// A permutation pairs each pattern with its image, and each pair adds a term that depends on their two counts alone.
type scorer struct {
	*tally
	commonest []int32 // the patterns, the commonest first
	// A class is one value that counts have, numbered upwards from 0, which is for patterns that never occur.
	class  []int32
	shares []float64 // of one pattern of each class
	// terms[a][b] is the term of a pair with the classes a and b where a > b, and otherwise 0.
	// Few are ever needed, so each is 0 until it is: see [scorer.term].
	terms [][]divergence
	whole []bool // the rows of terms that are all worked out
	// alone is what the patterns would add if each were the image of one that never occurs.
	alone divergence
}

func newScorer(ctx context.Context, w *stages.Work, t *tally) (*scorer, error) {
	withCount := map[int]int{0: 0} // how many patterns have each count
	for pattern := range t.patterns() {
		withCount[t.count(pattern)]++
	}
	counts := slices.Sorted(maps.Keys(withCount))
	terms, err := stages.Make[divergence](ctx, w, "comparing the patterns' counts", len(counts), len(counts))
	if err != nil {
		return nil, err
	}
	s := &scorer{
		tally:     t,
		commonest: make([]int32, t.patterns()),
		class:     make([]int32, t.patterns()),
		shares:    make([]float64, len(counts)),
		terms:     slices.Collect(slices.Chunk(terms, len(counts))),
		whole:     make([]bool, len(counts)),
	}
	first, second := t.totals()
	next, commoner := make([]int, len(counts)), 0 // where each class's next pattern goes in commonest
	for class, count := range slices.Backward(counts) {
		s.shares[class] = float64(count) / float64(first+second)
		s.terms[class][0] = term(s.shares[class], 0)
		s.alone += divergence(withCount[count]) * s.terms[class][0]
		next[class] = commoner
		commoner += withCount[count]
	}
	for pattern := range t.patterns() {
		class, _ := slices.BinarySearch(counts, t.count(pattern))
		s.class[pattern] = int32(class)
		s.commonest[next[class]] = int32(pattern)
		next[class]++
	}
	return s, nil
}

// term returns that of a pair with these classes. Threads that work it out together store the same number.
// Which class is higher, or whether they are equal, cannot be foreseen, so no branch depends on that.
func (s *scorer) term(one, other int32) divergence {
	shortfall := (one - other) & ((one - other) >> 31) // 0 if one is the higher
	a, b := one-shortfall, other+shortfall
	stored := (*uint64)(&s.terms[a][b])
	known := divergence(atomic.LoadUint64(stored))
	var areEqual divergence
	if a == b {
		areEqual = 1
	}
	if known|areEqual == 0 {
		known = term(s.shares[a], s.shares[b])
		atomic.StoreUint64(stored, uint64(known))
	}
	return known
}

// termsOf returns a whole row of terms. Nothing may be scored meanwhile.
func (s *scorer) termsOf(class int32) []divergence {
	if !s.whole[class] {
		for rarer := range class {
			s.terms[class][rarer] = term(s.shares[class], s.shares[rarer])
		}
		s.whole[class] = true
	}
	return s.terms[class]
}

// score returns a permutation's divergence, or some number above limit as soon as it is known to be above that.
func (s *scorer) score(o order, limit divergence) divergence {
	mover, moved := s.newMover(o, s.patterns()), make([]uint64, batch*s.words)
	var partners, classes [batch]int32
	sum, unreached := divergence(0), s.alone
	for patterns := range slices.Chunk(s.commonest, batch) {
		mover.moveAll(moved, s.keys, patterns)
		s.findAll(partners[:len(patterns)], moved)
		for i, partner := range partners[:len(patterns)] { // apart, so that the loads overlap
			class := s.class[orFirst(partner)]
			if partner < 0 {
				class = 0
			}
			classes[i] = class
		}
		for i, pattern := range patterns {
			own, partner := s.class[pattern], classes[i]
			sum += s.term(own, partner)
			unreached -= s.terms[partner][0]
		}
		if sum > limit {
			return sum
		}
	}
	return sum + unreached
}

// scored is a permutation with its divergence.
type scored struct {
	order      order
	divergence divergence
}

func (s *scorer) scoreAll(ctx context.Context, w *stages.Work, orders []order, limit divergence) ([]scored, error) {
	const patternsInBlock = 4096
	results := make([]scored, len(orders))
	return results, w.Each(ctx, len(orders), patternsInBlock/s.patterns(), func(_, from, to int) error {
		for i := from; i < to; i++ {
			results[i] = scored{orders[i], s.score(orders[i], limit)}
		}
		return nil
	})
}

// byRank puts the closest permutation first, and tied ones in dictionary order.
func byRank(a, b scored) int {
	if order := cmp.Compare(a.divergence.rounded(), b.divergence.rounded()); order != 0 {
		return order
	}
	return slices.Compare(a.order, b.order)
}
