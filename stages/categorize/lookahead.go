package categorize

import (
	"context"

	"github.com/xp/xp/stages"
)

// leeway is how far below its best a patch's early shortlist reaches. It covers the usual drift of a category within
// two batches, and affects nothing but speed.
const leeway = 0.005

// lookahead spreads average-categorize over threads, although each patch depends on all before it.
//
// One thread, the taker, places the patches of a batch in order. Meanwhile the others look the next batch up in the
// settled categories, which stand still. The taker then needs to search only the few categories that have changed since
// a patch was looked up. Its changes are settled between batches.
//
// Each thread reads the patches for itself, which is quicker than fetching them from another processor's cache.
type lookahead struct {
	settled *categories
	taker   *taker
	lookers []looker // by worker

	waiting []block // the batch that has been looked up, and is yet to be taken
	spare   []block // memory for the next
}

// block is some patches that one thread looks up together, with their early shortlists.
type block struct {
	first, count int
	matches      []match         // the shortlists, one after another
	ends         [together]int32 // of each shortlist in matches
}

// newLookahead gives each thread a copy of source, which must not have been used.
func newLookahead(c *categories, source querySource, threads int) *lookahead {
	l := &lookahead{settled: c, lookers: make([]looker, threads)}
	l.taker = &taker{source: source, settled: c, changes: newChanges(c)}
	for i := range l.lookers {
		l.lookers[i] = looker{source: source, searches: c.index.twoSearches()}
	}
	return l
}

// advance looks up count patches from first on, and takes the batch before them.
func (l *lookahead) advance(ctx context.Context, w *stages.Work, first, count int) error {
	next := resized(&l.spare, (count+together-1)/together)
	for i := range next {
		next[i].first = first + i*together
		next[i].count = min(together, count-i*together)
	}
	want := l.settled.wantedEarly()
	err := w.Each(ctx, 1+len(next), 1, func(worker, task, _ int) error {
		if task == 0 { // the longest, so it starts first
			l.taker.takeBatch(l.waiting)
		} else {
			l.lookers[worker].look(&next[task-1], want)
		}
		return nil
	})
	if err != nil {
		return err
	}
	l.taker.changes.settle()
	l.waiting, l.spare = next, l.waiting
	return nil
}

// drain takes the batch that still waits, if any. The settled categories may then be changed in other ways.
func (l *lookahead) drain() {
	l.taker.takeBatch(l.waiting)
	l.waiting = l.waiting[:0]
	l.taker.changes.settle()
	l.taker.changes.forget()
}

// wantedEarly describes an early shortlist.
func (c *categories) wantedEarly() wanted {
	want := c.wanted()
	want.margin = leeway
	return want
}

// looker makes early shortlists on one thread.
type looker struct {
	source   querySource
	searches [2]search
}

// look sets a block's shortlists.
func (l *looker) look(b *block, want wanted) {
	patches := l.source.queriesFor(b.first, b.count)
	l.searches[0].bound(patches)
	b.matches = b.matches[:0]
	for done := 0; done < len(patches); done += 2 {
		two := patches[done:min(done+2, len(patches))]
		gatherTwo(&l.searches, two, want)
		for i := range two {
			b.matches = append(b.matches, want.keep(l.searches[i].found)...)
			b.ends[done+i] = int32(len(b.matches))
		}
	}
}

// taker places patches that have been looked up.
type taker struct {
	source  querySource
	settled *categories
	changes *changes
	merged  []match // scratch
}

func (t *taker) takeBatch(batch []block) {
	for i := range batch {
		b := &batch[i]
		var start int32
		for n, end := range b.ends[:b.count] {
			one := t.source.queriesFor(b.first+n, 1)
			t.changes.place(&one[0], t.update(one, b.matches[start:end]))
			start = end
		}
	}
}

// update returns one patch's shortlist as it is now, given its early one.
func (t *taker) update(one []query, early []match) []match {
	t.merged = t.merged[:0]
	for _, m := range early {
		if !t.changes.hasCopy(m.k) {
			t.merged = append(t.merged, m)
		}
	}
	want := t.settled.wanted()
	want.floor = want.cutoff(t.merged)
	for _, m := range t.changes.shortlist(one, want) {
		t.merged = insert(t.merged, m)
	}
	needed := want.cutoff(t.merged)
	listed := t.settled.wantedEarly().cutoff(early)
	if needed < listed { // the best have drifted away
		t.addLeftOut(one, needed, listed)
	}
	return t.merged
}

// addLeftOut adds the categories without a copy whose similarities reach needed, but were too low to be listed.
func (t *taker) addLeftOut(one []query, needed, listed float64) {
	all := wanted{few: 1, margin: 1, floor: needed} // the best may be out of date, so it must rule out no others
	t.settled.index.bound(one)
	for _, m := range t.settled.search.shortlist(&one[0], all) {
		if m.similarity < listed && !t.changes.hasCopy(m.k) {
			t.merged = insert(t.merged, m)
		}
	}
}
