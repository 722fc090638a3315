package symmetry

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/internal/slice"
)

// ranking holds the best permutations so far.
type ranking struct{ slice.Leaders[scored] }

func newRanking(keep int) *ranking {
	return &ranking{slice.Leaders[scored]{Keep: keep, Compare: byRank}}
}

// limit returns a divergence above which a permutation can neither enter the ranking nor tie with its last.
func (r *ranking) limit() divergence {
	if best := r.Sorted(); len(best) == r.Keep {
		return best[r.Keep-1].divergence + 2*resolution
	}
	return unlimited
}

// rankListed returns the best of the given permutations.
func rankListed(ctx context.Context, w *stages.Work, s *scorer, orders []order, keep int) ([]scored, error) {
	results, err := s.scoreAll(ctx, w, orders, unlimited)
	if err != nil {
		return nil, err
	}
	slices.SortFunc(results, byRank)
	return results[:min(keep, len(results))], nil
}

// rankAll returns the best of all permutations of up to nine pixels, exactly as scoring each in full would.
//
// Every contender's bound rises batch by batch. Now and then those with the lowest bounds are scored in full, which
// lowers the limit that the others must stay under.
func rankAll(ctx context.Context, w *stages.Work, s *scorer, keep int) ([]scored, error) {
	const (
		fewEnough  = 128 // contenders that cost less to score in full than a batch's tables do to build
		firstBatch = 16
	)
	best := newRanking(keep)
	// settle scores contenders in full.
	settle := func(contenders []contender) error {
		orders := make([]order, len(contenders))
		for i, c := range contenders {
			orders[i] = c.forward.order(s.size())
		}
		limit := best.limit()
		results, err := s.scoreAll(ctx, w, orders, limit)
		for i, result := range results {
			if err == nil && result.divergence <= limit {
				best.Offer(result)
				if c := contenders[i]; c.backward != c.forward {
					best.Offer(scored{result.order.inverse(), result.divergence})
				}
			}
		}
		return err
	}

	contenders := allContenders(s.size())
	worthScreening := func() bool { return len(contenders)-fewEnough > keep && len(s.terms) <= math.MaxUint16 }
	var sc *screen
	w.Expect(s.patterns())
	for seen, nextSettling := 0, 0; seen < s.patterns() && worthScreening(); {
		var err error
		if sc == nil {
			sc, err = newScreen(ctx, w, s)
			if err != nil {
				return nil, err
			}
		}
		patterns := s.commonest[seen:min(seen+min(batch, max(firstBatch, seen/2)), s.patterns())]
		if err := sc.raise(ctx, w, contenders, patterns); err != nil {
			return nil, err
		}
		if seen += len(patterns); seen >= nextSettling || seen == s.patterns() {
			if err := settle(takeLowest(contenders, keep)); err != nil {
				return nil, err
			}
			nextSettling = 2 * seen
		}
		limit := best.limit()
		contenders = slices.DeleteFunc(contenders, func(c contender) bool { return c.atLeast > limit })
		w.Advance(len(patterns))
	}
	if err := settle(contenders); err != nil {
		return nil, err
	}
	return best.Sorted(), nil
}

// raise adds a batch of patterns to the contenders' bounds.
func (sc *screen) raise(ctx context.Context, w *stages.Work, contenders []contender, patterns []int32) error {
	sc.load(patterns)
	return w.Each(ctx, len(contenders), 1024, func(_, from, to int) error {
		for i := from; i < to; i++ {
			c := &contenders[i]
			c.atLeast += sc.charge(c.forward) + sc.charge(c.backward)
		}
		return nil
	})
}

// takeLowest returns the contenders with the lowest bounds, and leaves in their places bounds that are above any limit.
func takeLowest(contenders []contender, count int) []contender {
	lowest := slice.Leaders[int]{
		Keep:    count,
		Compare: func(a, b int) int { return cmp.Compare(contenders[a].atLeast, contenders[b].atLeast) },
	}
	for i := range contenders {
		lowest.Offer(i)
	}
	var taken []contender
	for _, i := range lowest.Sorted() {
		taken = append(taken, contenders[i])
		contenders[i].atLeast = unlimited + 1
	}
	return taken
}
