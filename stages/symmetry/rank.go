package symmetry

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/internal/slice"
)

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
// Some likely permutations are scored first, which sets a limit that the others must stay under. Screens then drop the
// contenders whose lower bounds pass it, and those that are left are scored.
func rankAll(ctx context.Context, w *stages.Work, s *scorer, keep int) ([]scored, error) {
	c := &contest{
		work:    w,
		scorer:  s,
		best:    slice.Leaders[scored]{Keep: keep, Compare: byRank},
		settled: map[thirds]bool{},
		lister:  newLister(s.size()),
		left:    factorial(s.size()) / 2,
	}
	c.groups = make([][]contender, len(c.lister.first))
	if c.worthScreening() {
		if err := c.screenAll(ctx); err != nil {
			return nil, err
		}
	}
	if err := c.sift(ctx, func(all []contender) []contender { return all }); err != nil {
		return nil, err
	}
	if err := c.settle(ctx, slices.Concat(c.groups...)); err != nil {
		return nil, err
	}
	return c.best.Sorted(), nil
}

// contest is a search among all permutations.
type contest struct {
	work    *stages.Work
	scorer  *scorer
	best    slice.Leaders[scored]
	settled map[thirds]bool // the contenders that have been scored

	// The contenders are in groups, by their first third. They are listed as they are first sifted, since few survive.
	groups [][]contender
	lister *lister // nil once they are listed
	left   int
}

// limit returns a divergence above which a permutation can neither enter the ranking nor tie with its last.
func (c *contest) limit() divergence {
	if best := c.best.Sorted(); len(best) == c.best.Keep {
		return best[len(best)-1].divergence + 2*resolution
	}
	return unlimited
}

// boundLimit is the limit for lower bounds. Those from fewer levels are rounded otherwise, so it leaves ample room.
func (c *contest) boundLimit() divergence { return c.limit() + 1000*resolution }

func (c *contest) worthScreening() bool {
	const fewEnough = 48 // contenders that cost less to score in full than a batch's tables do to build
	return c.left-fewEnough > c.best.Keep
}

func (c *contest) screenAll(ctx context.Context) error {
	scorers, err := coarserFirst(ctx, c.work, c.scorer)
	if err != nil {
		return err
	}
	likely, err := c.likelyContenders(ctx, scorers[0])
	if err != nil {
		return err
	}
	if err := c.settle(ctx, likely); err != nil {
		return err
	}
	for _, s := range scorers {
		if !c.worthScreening() || len(s.terms) > math.MaxUint16 || s != c.scorer && !c.dropsMany(s) {
			continue
		}
		if err := c.screenBy(ctx, s); err != nil {
			return err
		}
	}
	return nil
}

// likelyContenders returns the best in the coarsest sample. If there is no coarser one, it returns the flips, the
// turns, and the swaps of two pixels.
func (c *contest) likelyContenders(ctx context.Context, coarsest *scorer) (likely []contender, err error) {
	if coarsest != c.scorer {
		best, err := rankAll(ctx, c.work, coarsest, c.best.Keep)
		for _, b := range best {
			likely = append(likely, contenderOf(b.order))
		}
		return likely, err
	}
	patch := c.scorer.outline
	for _, o := range motionsAndRandom(patch, 0, 0) {
		likely = append(likely, contenderOf(o))
	}
	for i := range patch.size() {
		for j := range i {
			o := slice.UpTo(patch.size())
			o[i], o[j] = j, i
			likely = append(likely, contenderOf(o))
		}
	}
	return likely, nil
}

// dropsMany reports whether a screen by a coarser sample is likely to repay its time. It tries a few contenders.
func (c *contest) dropsMany(coarse *scorer) bool {
	const tries = 16
	orders := motionsAndRandom(c.scorer.outline, tries, 0)
	if c.lister == nil {
		all := slices.Concat(c.groups...)
		orders = orders[:0]
		for i := range tries {
			orders = append(orders, all[i*len(all)/tries].forward.order(coarse.size()))
		}
	}
	limit, dropped := c.boundLimit(), 0
	for _, o := range orders {
		if coarse.score(o, limit) > limit {
			dropped++
		}
	}
	return dropped >= tries/4 || limit >= unlimited
}

// screenBy raises every contender's bound from 0, a batch of s's patterns at a time. Now and then those with the lowest
// bounds are scored in full, which lowers the limit.
func (c *contest) screenBy(ctx context.Context, s *scorer) error {
	const firstBatch = 8
	sc, err := newScreen(ctx, c.work, s)
	if err != nil {
		return err
	}
	for _, group := range c.groups {
		for i := range group {
			group[i].atLeast = 0
		}
	}
	c.work.Expect(s.patterns())
	seen, nextSettling := 0, min(s.patterns()/16, 4096)
	// Narrowing pays once there are fewer contenders than triples, and again whenever some have dropped out.
	narrowedAt := triples
	for seen < s.patterns() && c.worthScreening() {
		if c.lister == nil && c.left < narrowedAt {
			sc.narrowTo(c.groups)
			narrowedAt = c.left
		}
		patterns := s.commonest[seen:min(seen+min(batch, max(firstBatch, seen/2)), s.patterns())]
		seen += len(patterns)
		sc.load(patterns)
		limit := c.boundLimit()
		if err := c.sift(ctx, func(group []contender) []contender { return sc.raise(group, limit) }); err != nil {
			return err
		}
		if seen >= nextSettling || seen == s.patterns() {
			if err := c.settle(ctx, c.lowest()); err != nil {
				return err
			}
			nextSettling = 4 * seen
		}
		c.work.Advance(len(patterns))
	}
	return nil
}

// sift replaces each group of contenders with those that keep returns of it.
func (c *contest) sift(ctx context.Context, keep func([]contender) []contender) error {
	const contendersInBlock = 1024
	lists := make([][]contender, c.work.Threads())
	block := len(c.groups) * contendersInBlock / max(1, c.left)
	err := c.work.Each(ctx, len(c.groups), block, func(worker, from, to int) error {
		for i := from; i < to; i++ {
			if c.lister == nil {
				c.groups[i] = keep(c.groups[i])
				continue
			}
			lists[worker] = c.lister.appendContenders(lists[worker][:0], c.lister.first[i])
			c.groups[i] = slices.Clone(keep(lists[worker]))
		}
		return nil
	})
	c.lister = nil
	c.left = 0
	for _, group := range c.groups {
		c.left += len(group)
	}
	return err
}

// lowest returns the contenders with the lowest bounds.
func (c *contest) lowest() (taken []contender) {
	lowest := slice.Leaders[*contender]{
		Keep:    c.best.Keep,
		Compare: func(a, b *contender) int { return cmp.Compare(a.atLeast, b.atLeast) },
	}
	for _, group := range c.groups {
		for i := range group {
			lowest.Offer(&group[i])
		}
	}
	for _, one := range lowest.Sorted() {
		taken = append(taken, *one)
	}
	return taken
}

// settle scores those of the contenders that have not been, and offers them to the ranking.
func (c *contest) settle(ctx context.Context, contenders []contender) error {
	var orders []order
	for _, one := range contenders {
		if !c.settled[one.forward] {
			c.settled[one.forward] = true
			orders = append(orders, one.forward.order(c.scorer.size()))
		}
	}
	limit := c.limit()
	results, err := c.scorer.scoreAll(ctx, c.work, orders, limit)
	if err != nil {
		return err
	}
	for _, result := range results {
		if result.divergence > limit {
			continue
		}
		c.best.Offer(result)
		if inverse := result.order.inverse(); !slices.Equal(inverse, result.order) {
			c.best.Offer(scored{inverse, result.divergence})
		}
	}
	return nil
}
