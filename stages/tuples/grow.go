package tuples

import (
	"context"
	"encoding/binary"
	"slices"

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
		s.starts = s.bestChildren(s.worker(0), &tuple{}, 0, len(s.free))
		return nil
	}
	best := make([][]candidate, len(s.free))
	err := s.work.Each(ctx, len(s.free)-1, 1, func(thread, first, _ int) error {
		parent := &tuple{pixels: []int{s.free[first]}}
		best[first] = s.bestChildren(s.worker(thread), parent, first+1, s.partners())
		s.work.Advance(len(s.free) - 1 - first)
		return nil
	})
	s.starts = slices.Concat(best...)
	return err
}

// bestChildren returns at least the count best of parent with one of the free pixels, from position first on.
func (s *search) bestChildren(w *worker, parent *tuple, first, count int) []candidate {
	for side, sample := range s.samples {
		g := s.roots[side]
		if len(parent.pixels) > 0 {
			w.groups.refine(g, &w.spare, sample, parent.pixels)
			g = &w.groups
		}
		w.sums[side] = slice.Resize(w.sums[side], len(s.free))
		w.score(w.sums[side], sample, g, s.free, first)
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
	tuples, store := tuplesOf(beam), s.stores[beam[0].size()%2]
	remembered := make([][]int64, len(beam))
	for i, t := range tuples {
		remembered[i] = s.remembered[t.key()]
		if i < len(store) {
			t.groups = &store[i]
		}
	}

	s.sums = slice.Resize(s.sums, len(tuples)*sides*len(s.packed))
	sums := func(i, side int) []int64 { return s.sums[(i*sides+side)*len(s.packed):][:len(s.packed)] }
	err := s.work.Each(ctx, len(tuples)*sides, 1, func(thread, task, _ int) error {
		w, i, side := s.worker(thread), task%len(tuples), task/len(tuples)
		sample, g := s.samples[side], &w.groups
		if tuples[i].groups != nil {
			g = &tuples[i].groups[side]
		}
		if parent := beam[i].parent; parent.groups != nil {
			g.refine(&parent.groups[side], &w.spare, sample, []int{beam[i].pixel})
		} else {
			g.refine(s.roots[side], &w.spare, sample, tuples[i].pixels)
		}
		if remembered[i] == nil { // either way its children need its groups
			w.score(sums(i, side), sample, g, s.packed, 0)
		}
		s.work.Advance(side * len(s.free))
		return nil
	})
	if err != nil {
		return nil, err
	}

	grown, scores := newShortlist(s.beam, compare), make([]int64, s.samples[observed].Size())
	for i, t := range tuples {
		if remembered[i] != nil {
			s.offerChildren(grown, t, remembered[i])
			continue
		}
		plus, minus := sums(i, observed), sums(i, baseline)
		for j, pixel := range s.packed {
			scores[pixel] = plus[j] - minus[j]
		}
		s.offerChildren(grown, t, scores)
		if len(s.remembered) < s.mostRemembered {
			s.remembered[t.key()] = slices.Clone(scores)
		}
	}
	return grown, nil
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

func (t *tuple) key() string {
	key := make([]byte, 0, 64)
	for _, pixel := range t.pixels {
		key = binary.AppendUvarint(key, uint64(pixel))
	}
	return string(key)
}
