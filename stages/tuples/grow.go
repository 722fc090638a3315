package tuples

import (
	"context"
	"slices"
	"sync/atomic"

	"github.com/xp/xp/stages/internal/slice"
)

// worker is one thread's scratch space.
type worker struct {
	*scorer
	groups, spare groups
	sums          [sides][]int64
	buffer        []uint8
}

func (s *search) worker(i int) *worker {
	if s.workers[i] == nil {
		s.workers[i] = &worker{scorer: newScorer(s.logs, s.samples[observed].Levels)}
	}
	return s.workers[i]
}

// scoreStarts scores the smallest tuples, whose scores are the same in every round.
func (s *search) scoreStarts(ctx context.Context) error {
	if s.smallest == 1 {
		s.starts = s.bestChildren(s.worker(0), &tuple{}, 0, len(s.free), nil)
		return nil
	}
	var shortcut *pairsByCeiling
	if s.samples[baseline].Levels == 2 {
		shortcut = newPairsByCeiling(s.logs, s.samples[baseline])
	}
	best := make([][]candidate, len(s.free))
	err := s.work.Each(ctx, len(s.free)-1, 1, func(thread, first, _ int) error {
		parent := &tuple{pixels: []int{s.free[first]}}
		best[first] = s.bestChildren(s.worker(thread), parent, first+1, s.partners(), shortcut)
		s.work.Advance(len(s.free) - 1 - first)
		return nil
	})
	s.starts = slices.Concat(best...)
	return err
}

// bestChildren returns at least the count best of parent with one of the free pixels, from position first on.
// The shortcut may be nil.
func (s *search) bestChildren(w *worker, parent *tuple, first, count int, shortcut *pairsByCeiling) []candidate {
	for side, sample := range s.samples {
		g := s.roots[side]
		if len(parent.pixels) > 0 {
			w.groups.refine(g, &w.spare, sample, parent.pixels)
			g = &w.groups
		}
		w.sums[side] = slice.Resize(w.sums[side], len(s.free))
		w.score(w.sums[side], sample, g, first)
		if side == observed && shortcut != nil {
			if best, found := shortcut.best(parent, s.free[first:], w.sums[observed][first:], count); found {
				return best
			}
		}
	}
	list := newShortlist(count, compare)
	room := s.room(parent.pixels)
	for i := first; i < len(s.free); i++ {
		if s.levels[s.free[i]] <= room {
			list.offer(candidate{parent, s.free[i], w.sums[observed][i] - w.sums[baseline][i]})
		}
	}
	return list.candidates
}

// grow returns the best of the beam's tuples with one more pixel.
func (s *search) grow(ctx context.Context, beam []candidate) (*shortlist, error) {
	tuples := tuplesOf(beam)
	if beam[0].size()+1 < s.largest() { // otherwise no child is grown in its turn
		s.store.lend(tuples, beam)
	}
	grown := newShortlist(s.beam, compare)
	var fresh, remembered []int // positions in the beam
	for i, t := range tuples {
		if scores := s.memo.scoresOf(t); scores != nil {
			remembered = append(remembered, i)
			s.offerChildren(grown, t, scores)
		} else {
			fresh = append(fresh, i)
		}
	}

	s.sums = slice.Resize(s.sums, len(tuples)*sides*len(s.packed))
	sums := func(i, side int) []int64 { return s.sums[(i*sides+side)*len(s.packed):][:len(s.packed)] }
	err := s.eachSide(ctx, fresh, func(w *worker, i, side int) {
		g := s.group(w, tuples[i], beam[i], side)
		w.score(sums(i, side), s.samples[side], g, 0)
		s.work.Advance(side * len(s.free))
	})
	if err != nil {
		return nil, err
	}
	s.scores = slice.Resize(s.scores, s.samples[observed].Size())
	scores := s.scores
	for _, i := range fresh {
		plus, minus := sums(i, observed), sums(i, baseline)
		for j, pixel := range s.packed {
			scores[pixel] = plus[j] - minus[j]
		}
		s.offerChildren(grown, tuples[i], scores)
		s.memo.add(tuples[i], scores)
	}

	// A remembered tuple needs its groups only for the sake of a child in the next beam.
	s.work.Advance(len(remembered) * len(s.free))
	hasChild := map[*tuple]bool{}
	for _, child := range grown.best() {
		hasChild[child.parent] = true
	}
	needsNone := func(i int) bool { return tuples[i].groups == nil || !hasChild[tuples[i]] }
	parents := slices.DeleteFunc(remembered, needsNone)
	return grown, s.eachSide(ctx, parents, func(w *worker, i, side int) { s.group(w, tuples[i], beam[i], side) })
}

// eachSide calls do, on all threads, for both sides of the tuples at some positions in the beam.
// A thread keeps to one side while that has work left, so that it finds the images and groups in its own cache.
func (s *search) eachSide(ctx context.Context, positions []int, do func(w *worker, i, side int)) error {
	var taken [sides]atomic.Int64
	return s.work.Each(ctx, sides*len(positions), 1, func(thread, _, _ int) error {
		side := (baseline + thread) % sides // the baseline has more groups, and the first thread starts soonest
		next := taken[side].Add(1) - 1
		if next >= int64(len(positions)) { // there is one call for each task, so the other side has one left
			side = (side + 1) % sides
			next = taken[side].Add(1) - 1
		}
		do(s.worker(thread), positions[next], side)
		return nil
	})
}

// group sorts one side's images by their state under t, which was made from c.
func (s *search) group(w *worker, t *tuple, c candidate, side int) *groups {
	g := &w.groups
	if t.groups != nil {
		g = &t.groups[side]
	}
	if c.parent.groups != nil {
		g.refine(&c.parent.groups[side], &w.spare, s.samples[side], []int{c.pixel})
	} else {
		g.refine(s.roots[side], &w.spare, s.samples[side], t.pixels)
	}
	return g
}

// offerChildren offers parent with each other free pixel, given the score that each pixel of the image would make.
func (s *search) offerChildren(list *shortlist, parent *tuple, scores []int64) {
	members := parent.pixels
	room := s.room(members)
	for _, pixel := range s.free {
		if len(members) > 0 && members[0] == pixel {
			members = members[1:]
		} else if s.levels[pixel] <= room {
			list.offer(candidate{parent, pixel, scores[pixel]})
		}
	}
}
