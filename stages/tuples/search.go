package tuples

import (
	"context"
	"slices"

	"github.com/xp/xp/stages"
)

// A score compares two sides, which the search treats alike.
const (
	observed = iota
	shuffled
	sides
)

// limits bounds a search.
type limits struct {
	size               int // the most pixels in a tuple
	beam, keep, rounds int
}

// search is a beam search for the tuples with the highest scores, round after round.
type search struct {
	limits
	work    *stages.Work
	samples [sides]*sample
	logs    logFactorials
	all     *groups
	workers []*worker

	free   []int              // the pixels that this round may use, in row order
	packed []int              // the pixels in the samples' blocks: the free ones, and perhaps some that were
	pairs  []candidate        // every pair that can make any round's beam
	stores [2][][sides]groups // for tuples of even and of odd size, so that children never overwrite their parents'
	sums   []int64            // [tuple of the beam][side][packed pixel]

	// Later rounds grow many of the same tuples, so the scores of their children are remembered, by pixel.
	remembered     map[string][]int64
	mostRemembered int
}

// Stored groups and remembered scores only save time, so their memory is bounded.
// The first tuples of a beam have most of the children, and get more room than the rest.
const (
	storeBytes                   = 64 << 20
	firstTuples, firstStoreBytes = 10, 1 << 30
	rememberedBytes              = 16 << 20
)

// newSearch prepares a search among the free pixels, of which there are at least two.
func newSearch(ctx context.Context, w *stages.Work, samples [sides]*sample, free []int, l limits) (*search, error) {
	shape := samples[observed].Shape
	l.size, l.rounds = min(l.size, len(free)), min(l.rounds, len(free)/2)
	s := &search{limits: l, work: w, samples: samples, free: free, workers: make([]*worker, w.Threads())}
	each := len(s.stores) * sides * groupsBytes(shape, l.size)
	stored := min(l.beam, max(storeBytes/each, min(firstTuples, firstStoreBytes/each)))
	if l.rounds > 1 {
		s.remembered, s.mostRemembered = map[string][]int64{}, rememberedBytes/(8*shape.Size())
	}
	if err := w.Reserve(ctx, "the search", s.bytes(stored)); err != nil {
		return nil, err
	}
	s.logs, s.all = newLogFactorials(shape.Count), oneGroup(shape.Count)
	s.stores = [2][][sides]groups{make([][sides]groups, stored), make([][sides]groups, stored)}
	for _, sample := range samples {
		for range wordsFor(len(free)) {
			sample.blocks = append(sample.blocks, newBlock(sample))
		}
	}
	return s, nil
}

// bytes estimates the memory of a search that stores the groups of so many tuples.
func (s *search) bytes(stored int) float64 {
	const candidateBytes = 24
	pixels, size := float64(len(s.free)), float64(s.size)
	beam := min(float64(s.beam), mostTuples(len(s.free), s.size))
	shape, groups := s.samples[observed].Shape, 1+2*len(s.workers)+len(s.stores)*sides*stored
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

// partners returns how many pairs to remember for each pixel: enough to fill the beam after earlier rounds took their pixels.
func (s *search) partners() int {
	return min(len(s.free), min(s.beam, len(s.free))+(s.rounds-1)*s.size)
}

// run returns the best tuples of each round.
func (s *search) run(ctx context.Context) (rounds [][]*tuple, err error) {
	for len(rounds) < s.rounds && len(s.free) >= 2 {
		s.expect(len(rounds))
		if err := s.pack(ctx); err != nil {
			return nil, err
		}
		if len(rounds) == 0 {
			if err := s.scorePairs(ctx); err != nil {
				return nil, err
			}
		}
		best, err := s.round(ctx)
		if err != nil {
			return nil, err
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
		done, left = 0, pixels*(pixels-1)/2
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
	return s.work.Each(ctx, s.samples[observed].words, wordsEach, func(thread, from, to int) error {
		for _, sample := range s.samples {
			for word := from; word < to; word++ {
				for b := range wordsFor(len(s.free)) {
					sample.blocks[b].fill(sample, word, blockOf(s.free, b), &s.worker(thread).buffer)
				}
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
	s.pairs = slices.DeleteFunc(s.pairs, func(c candidate) bool { return !isFree[c.parent.pixels[0]] || !isFree[c.pixel] })
	beam, kept := newShortlist(s.beam), newShortlist(s.keep)
	for _, pair := range s.pairs {
		beam.offer(pair)
	}
	for size := 2; ; size++ {
		best := beam.best()
		for _, c := range best {
			kept.offer(c)
		}
		if size == min(s.size, len(s.free)) {
			return tuplesOf(kept.best()), nil
		}
		var err error
		if beam, err = s.grow(ctx, best); err != nil {
			return nil, err
		}
	}
}

func tuplesOf(candidates []candidate) []*tuple {
	tuples := make([]*tuple, len(candidates))
	for i, c := range candidates {
		tuples[i] = c.tuple()
	}
	return tuples
}
