package symmetry

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/xp/xp/stages"
)

// scorer measures the divergence between a sample's patterns and the same patterns permuted.
// A permutation pairs each pattern with its image, and each pair adds a term that depends on their two counts alone.
type scorer struct {
	*tally
	commonest []int32 // the patterns, the commonest first
	// A class is one value that counts have, numbered upwards from 0, which is for patterns that never occur.
	class []int32
	// terms[a][b] is the term of a pair with the classes a and b where a > b, and otherwise 0.
	terms [][]divergence
	// alone is what the patterns would add if each were the image of one that never occurs.
	alone divergence
}

func newScorer(ctx context.Context, w *stages.Work, t *tally) (*scorer, error) {
	withCount := map[int][]int32{0: nil}
	for pattern := range t.patterns() {
		withCount[t.count(pattern)] = append(withCount[t.count(pattern)], int32(pattern))
	}
	counts := slices.Sorted(maps.Keys(withCount))
	s := &scorer{tally: t, class: make([]int32, t.patterns()), terms: make([][]divergence, len(counts))}
	for class, count := range slices.Backward(counts) {
		s.commonest = append(s.commonest, withCount[count]...)
		for _, pattern := range withCount[count] {
			s.class[pattern] = int32(class)
		}
	}
	terms, err := stages.Make[divergence](ctx, w, "comparing the patterns' counts", len(counts), len(counts))
	if err != nil {
		return nil, err
	}
	first, second := t.totals()
	patches := float64(first + second)
	for _, count := range counts {
		s.alone += divergence(len(withCount[count])) * term(float64(count)/patches, 0)
	}
	return s, w.Each(ctx, len(counts), 16, func(_, from, to int) error {
		for a := from; a < to; a++ {
			s.terms[a] = terms[a*len(counts):][:len(counts)]
			for b := range a {
				s.terms[a][b] = term(float64(counts[a])/patches, float64(counts[b])/patches)
			}
		}
		return nil
	})
}

// score returns a permutation's divergence, or some number above limit as soon as it is known to be above that.
func (s *scorer) score(o order, limit divergence) divergence {
	moves, moved := s.bitMoves(o), make([]uint64, batch*s.words)
	var partners [batch]int32
	sum, unreached := divergence(0), s.alone
	for patterns := range slices.Chunk(s.commonest, batch) {
		for i, pattern := range patterns {
			moveBits(moved[i*s.words:][:s.words], s.key(int(pattern)), moves)
		}
		s.findAll(partners[:len(patterns)], moved)
		for i, pattern := range patterns {
			own, partner := s.class[pattern], int32(0)
			if partners[i] >= 0 {
				partner = s.class[partners[i]]
			}
			sum += s.terms[max(own, partner)][min(own, partner)]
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
