package categorize

import (
	"context"

	"github.com/xp/xp/stages"
)

// leeway is how far below its best a patch's early shortlist reaches. It covers the usual drift of a category within
// a batch, and affects nothing but speed.
const leeway = 0.01

// lookahead spreads average-categorize over threads, although each patch depends on all before it. The threads look a
// batch of patches up in the categories as they stood at its start. Taking the patches in order then needs only a
// search of the few categories that the batch has changed so far.
type lookahead struct {
	*categories
	searches []search
	early    [][]match // a shortlist for each patch of the batch

	changed []int       // the categories that the batch has changed or begun
	places  map[int]int // where each stands in changed
	recent  search      // of changed
	merged  []match     // scratch
}

func newLookahead(c *categories, threads int) *lookahead {
	l := &lookahead{categories: c, searches: c.index.searches(threads), places: map[int]int{}}
	l.recent.index = &index{
		pooling: c.index.pooling,
		vector:  func(_ *[]float64, i int) []float64 { return c.sums[l.changed[i]] },
	}
	return l
}

// takeAll has the effect of [categories.take] on each patch in turn. prepare makes some of them ready.
func (l *lookahead) takeAll(ctx context.Context, w *stages.Work, patches []query, prepare func(from, to int)) error {
	early, want := resized(&l.early, len(patches)), l.wanted()
	want.margin = leeway
	err := w.Each(ctx, len(patches), together, func(worker, from, to int) error {
		prepare(from, to)
		l.searches[worker].shortlists(patches[from:to], want, func(i int, found []match) {
			early[from+i] = append(early[from+i][:0], found...)
		})
		return nil
	})
	if err != nil {
		return err
	}
	l.changed = l.changed[:0]
	clear(l.places)
	l.recent.reset()
	for i := range patches {
		if k := l.place(&patches[i], l.update(&patches[i], early[i], want.cutoff(early[i]))); k >= 0 {
			l.noteChange(k)
		}
	}
	return nil
}

// update brings an early shortlist, which held every category down to cutoff, up to date.
func (l *lookahead) update(patch *query, early []match, cutoff float64) []match {
	l.merged = l.merged[:0]
	for _, m := range early {
		if _, changed := l.places[m.k]; !changed {
			l.merged = append(l.merged, m)
		}
	}
	want := l.wanted()
	floor := max(cutoff, want.cutoff(l.merged))
	for _, m := range l.recent.shortlist(patch, wanted{few: 1, margin: tie, floor: floor}) {
		l.merged = insert(l.merged, match{l.changed[m.k], m.similarity})
	}
	if want.cutoff(l.merged) < cutoff { // the best have drifted away, and one that was left out may now matter
		return l.search.shortlist(patch, want)
	}
	return l.merged
}

func (l *lookahead) noteChange(k int) {
	place, known := l.places[k]
	if !known {
		place = len(l.changed)
		l.places[k], l.changed = place, append(l.changed, k)
	}
	l.recent.set(place, l.sums[k], l.pools)
}
