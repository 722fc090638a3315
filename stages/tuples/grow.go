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

// scorePairs scores each free pixel with those after it. A pair's score is the same in every round.
func (s *search) scorePairs(ctx context.Context) error {
	best := make([][]candidate, len(s.free))
	err := s.work.Each(ctx, len(s.free)-1, 1, func(thread, first, _ int) error {
		w, parent := s.worker(thread), &tuple{pixels: []int{s.free[first]}}
		for side, sample := range s.samples {
			w.groups.refine(s.all, &w.spare, sample, parent.pixels)
			w.sums[side] = slice.Resize(w.sums[side], len(s.free))
			w.score(w.sums[side], sample, &w.groups, s.free, first+1)
		}
		list := newShortlist(s.partners())
		for i := first + 1; i < len(s.free); i++ {
			list.offer(candidate{parent, s.free[i], w.sums[observed][i] - w.sums[shuffled][i]})
		}
		best[first] = list.candidates
		s.work.Advance(len(s.free) - 1 - first)
		return nil
	})
	s.pairs = slices.Concat(best...)
	return err
}

// grow returns the best of the beam's tuples with one more pixel.
func (s *search) grow(ctx context.Context, beam []candidate) (*shortlist, error) {
	tuples, store := tuplesOf(beam), s.stores[beam[0].size()%2]
	remembered := make([][]int64, len(beam))
	for i, t := range tuples {
		if remembered[i] = s.remembered[t.key()]; i < len(store) {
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
			g.refine(s.all, &w.spare, sample, tuples[i].pixels)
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

	grown, scores := newShortlist(s.beam), make([]int64, s.samples[observed].Size())
	for i, t := range tuples {
		if remembered[i] != nil {
			s.offerChildren(grown, t, remembered[i])
			continue
		}
		plus, minus := sums(i, observed), sums(i, shuffled)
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
	for _, pixel := range s.free {
		if len(members) > 0 && members[0] == pixel {
			members = members[1:]
		} else {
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
