package tuples

import (
	"context"
	"slices"

	"github.com/xp/xp/stages"
)

// limits bounds a search.
type limits struct {
	levels             []int // of each pixel
	volume             int   // the most states of a tuple
	size               int   // the most pixels that fit that volume
	beam, keep, rounds int
}

// room returns the most levels of a pixel that can join some others.
func (l limits) room(pixels []int) int {
	room := l.volume
	for _, pixel := range pixels {
		room /= l.levels[pixel]
	}
	return room
}

// search is a beam search for the tuples with the highest scores, round after round.
type search struct {
	limits
	objective
	work    *stages.Work
	workers []*worker

	free   []int       // the pixels that this round may use, in row order
	packed []int       // the pixels in the samples' blocks: the free ones, and perhaps some that were
	starts []candidate // every smallest tuple that can make any round's beam
	store  groupStore
	sums   []int64 // [tuple of the beam][side][packed pixel]
	scores []int64 // of one tuple's children, by pixel; only those of packed pixels are set
	memo   scoreMemo
}

// Stored groups and remembered scores only save time, so their memory is bounded.
// The first tuples of a beam have most of the children, and get more room than the rest.
const (
	storeBytes                   = 64 << 20
	firstTuples, firstStoreBytes = 10, 1 << 30
	rememberedBytes              = 16 << 20
)

// newSearch prepares a search among the free pixels, which are enough for a tuple.
func newSearch(ctx context.Context, w *stages.Work, goal objective, free []int, l limits) (*search, error) {
	shape := goal.samples[observed].Shape
	l.rounds = min(l.rounds, len(free)/goal.smallest)
	s := &search{limits: l, objective: goal, work: w, free: free, workers: make([]*worker, w.Threads())}
	each := generations * sides * groupsBytes(shape, l.size)
	stored := min(l.beam, max(storeBytes/each, min(firstTuples, firstStoreBytes/each)))
	if l.size < goal.smallest+2 { // no tuple has grandchildren
		stored = 0
	}
	if l.rounds > 1 {
		s.memo = newScoreMemo(rememberedBytes / (8 * shape.Size()))
	}
	if err := w.Reserve(ctx, "the search", s.bytes(stored)); err != nil {
		return nil, err
	}
	s.store = newGroupStore(stored, shape.Count)
	if shape.Levels == 2 {
		s.logs = s.logs.withSplits()
	}
	return s, nil
}

// bytes estimates the memory of a search that stores the groups of so many tuples.
func (s *search) bytes(stored int) float64 {
	const candidateBytes = 24
	pixels, size := float64(len(s.free)), float64(s.size)
	beam := min(float64(s.beam), mostTuples(len(s.free), s.size))
	shape, groups := s.samples[observed].Shape, 1+2*len(s.workers)+generations*sides*stored
	return rememberedBytes + float64(8*shape.Count+groups*groupsBytes(shape, s.size)) +
		pixels*float64(s.partners())*2*candidateBytes +
		beam*(sides*8*pixels+size*(8*size+4*candidateBytes))
}

// mostTuples returns the greatest number of sets of one size, up to the given one, among the pixels.
func mostTuples(pixels, size int) float64 {
	sets := 1.0
	for k := range min(size, pixels/2) {
		sets *= float64(pixels-k) / float64(k+1)
	}
	return sets
}

// partners returns how many pairs to remember for each pixel: enough to fill the beam after earlier rounds took their
// pixels.
func (s *search) partners() int {
	return min(len(s.free), min(s.beam, len(s.free))+(s.rounds-1)*s.size)
}

// run returns the best tuples of each round.
func (s *search) run(ctx context.Context) (rounds [][]*tuple, err error) {
	for len(rounds) < s.rounds && len(s.free) >= s.smallest {
		s.expect(len(rounds))
		if err := s.pack(ctx); err != nil {
			return nil, err
		}
		if len(rounds) == 0 {
			if err := s.scoreStarts(ctx); err != nil {
				return nil, err
			}
		}
		best, err := s.round(ctx)
		if err != nil {
			return nil, err
		}
		if len(best) == 0 { // no columns that are left fit the volume together
			break
		}
		rounds = append(rounds, best)
		s.free = slices.DeleteFunc(s.free, func(pixel int) bool { return slices.Contains(best[0].pixels, pixel) })
	}
	return rounds, nil
}

// expect estimates the work that is left after some rounds, in candidates, as if each best tuple had the greatest size.
func (s *search) expect(round int) {
	done, _ := s.work.Progress()
	pixels, left := len(s.free), 0
	if round == 0 {
		done = 0
		left = pixels * (pixels - 1) / 2
	}
	for ; round < s.rounds && pixels > 2; round, pixels = round+1, pixels-s.size {
		for size := 2; size < min(s.size, pixels); size++ {
			left += pixels * int(min(float64(s.beam), mostTuples(pixels, min(size, pixels-size))))
		}
	}
	s.work.Expect(int(done) + left)
	s.work.Advance(int(done))
}

// pack puts the free pixels into the blocks, unless that would spare little counting.
func (s *search) pack(ctx context.Context) error {
	if wordsFor(len(s.free)) == wordsFor(len(s.packed)) && 3*len(s.free) > 2*len(s.packed) {
		return nil
	}
	s.packed = slices.Clone(s.free)
	for _, sample := range s.distinctSamples() {
		sample.layOut(s.packed)
	}
	return s.work.Each(ctx, s.samples[observed].words, wordsEach, func(thread, from, to int) error {
		for _, sample := range s.distinctSamples() {
			for _, b := range sample.blocks {
				b.fill(sample, b.pixels, from, to, &s.worker(thread).buffer)
			}
		}
		return nil
	})
}

// round returns the best tuples of the free pixels.
func (s *search) round(ctx context.Context) ([]*tuple, error) {
	isFree := make([]bool, s.samples[observed].Size())
	for _, pixel := range s.free {
		isFree[pixel] = true
	}
	isTaken := func(pixel int) bool { return !isFree[pixel] }
	s.memo.drop(isTaken)
	s.starts = slices.DeleteFunc(s.starts, func(c candidate) bool {
		return isTaken(c.pixel) || slices.ContainsFunc(c.parent.pixels, isTaken)
	})
	beam := newShortlist(s.beam, compare)
	kept := newShortlist(s.keep, s.rank)
	for _, start := range s.starts {
		beam.offer(start)
	}
	for size := s.smallest; ; size++ {
		best := beam.best()
		for _, c := range best {
			kept.offer(c)
		}
		if len(best) == 0 || size == s.largest() {
			return tuplesOf(kept.best()), nil
		}
		var err error
		beam, err = s.grow(ctx, best)
		if err != nil {
			return nil, err
		}
	}
}

// largest returns the most pixels that a tuple of this round can have.
func (s *search) largest() int { return min(s.size, len(s.free)) }

func tuplesOf(candidates []candidate) []*tuple {
	tuples := make([]*tuple, len(candidates))
	for i, c := range candidates {
		tuples[i] = c.tuple()
	}
	return tuples
}
