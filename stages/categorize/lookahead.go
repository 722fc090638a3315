package categorize

import (
	"context"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/internal/slice"
)

// leeway is how far below its best a patch's early shortlist reaches. It covers the usual drift of a category within
// a batch, and affects nothing but speed.
const leeway = 0.01

// lookahead spreads average-categorize over threads, although each patch depends on all before it. The threads look a
// batch of patches up in the categories as they stood at its start. Taking the patches in order then needs only a
// search of the few categories that the batch has changed so far.
type lookahead struct {
	*categories
	lookers []looker  // by worker
	early   [][]match // a shortlist for each patch of the batch

	changed []int   // the categories that the batch has changed or begun
	places  []int   // where each category stands in changed, or unchanged
	recent  search  // of changed
	merged  []match // scratch
}

const unchanged = -1

func newLookahead(c *categories, threads int) *lookahead {
	l := &lookahead{categories: c, lookers: make([]looker, threads)}
	for i := range l.lookers {
		l.lookers[i].searches = c.index.twoSearches()
	}
	l.recent.index = &index{
		pooling: c.index.pooling,
		vector:  func(_ *[]float64, i int) []float64 { return c.sum(l.changed[i]) },
	}
	return l
}

// takeAll has the effect of [categories.take] on each patch in turn. prepare makes some of them ready.
func (l *lookahead) takeAll(
	ctx context.Context, w *stages.Work, patches []query, prepare func(worker, from, to int),
) error {
	early := resized(&l.early, len(patches))
	want := l.wanted()
	want.margin = leeway
	err := w.Each(ctx, len(patches), together, func(worker, from, to int) error {
		prepare(worker, from, to)
		l.lookers[worker].look(patches[from:to], want, early[from:to])
		return nil
	})
	if err != nil {
		return err
	}
	l.changed = l.changed[:0]
	slice.Fill(resized(&l.places, l.count()+len(patches)), unchanged)
	l.recent.reset()
	for i := range patches {
		shortlist := l.update(patches[i:i+1], early[i], want.cutoff(early[i]))
		if k := l.place(&patches[i], shortlist); k >= 0 {
			l.noteChange(k)
		}
	}
	return nil
}

// looker is one thread's part in a lookahead.
type looker struct {
	bounds   [together][]uint16 // lent to the patches, so that the same few stay in the processor's cache
	searches [2]search
}

// look sets the patches' shortlists.
func (l *looker) look(patches []query, want wanted, shortlists [][]match) {
	swapBounds := func() {
		for i := range patches {
			patches[i].bounds, l.bounds[i] = l.bounds[i], patches[i].bounds
		}
	}
	swapBounds()
	l.searches[0].bound(patches)
	for first := 0; first < len(patches); first += 2 {
		two := patches[first:min(first+2, len(patches))]
		gatherTwo(&l.searches, two, want)
		for i := range two {
			shortlists[first+i] = append(shortlists[first+i][:0], want.keep(l.searches[i].found)...)
		}
	}
	swapBounds()
}

// update brings one patch's early shortlist, which held every category down to cutoff, up to date.
func (l *lookahead) update(one []query, early []match, cutoff float64) []match {
	patch := &one[0]
	l.merged = l.merged[:0]
	for _, m := range early {
		if l.places[m.k] == unchanged {
			l.merged = append(l.merged, m)
		}
	}
	want := l.wanted()
	floor := max(cutoff, want.cutoff(l.merged))
	l.recent.bound(one)
	for _, m := range l.recent.shortlist(patch, wanted{few: 1, margin: tie, floor: floor}) {
		l.merged = insert(l.merged, match{l.changed[m.k], m.similarity})
	}
	if want.cutoff(l.merged) < cutoff { // the best have drifted away, and one that was left out may now matter
		l.index.bound(one)
		return l.search.shortlist(patch, want)
	}
	return l.merged
}

func (l *lookahead) noteChange(k int) {
	if l.places[k] == unchanged {
		l.places[k] = len(l.changed)
		l.changed = append(l.changed, k)
	}
	l.recent.set(l.places[k], &l.latest)
}
