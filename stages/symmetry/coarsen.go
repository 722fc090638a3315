package symmetry

import (
	"context"
	"slices"

	"github.com/xp/xp/stages"
)

// coarserFirst returns scorers of the same sample in ever more levels, and s last.
//
// Merging levels never raises a divergence, so a coarser sample's is a lower bound. Its patterns are fewer and
// commoner, so a screen reaches that bound far sooner.
func coarserFirst(ctx context.Context, w *stages.Work, s *scorer) ([]*scorer, error) {
	const fewPatterns = 1024 // which a screen goes through at once
	scorers := []*scorer{s}
	for t := s.tally; t.levels > 2 && t.patterns() > fewPatterns; {
		if err := w.Reserve(ctx, "the coarser patterns", float64(t.patterns())*t.bytesPerPattern()); err != nil {
			return nil, err
		}
		t = t.withHalfTheLevels()
		if finer := scorers[0]; 2*t.patterns() > finer.patterns() {
			continue
		}
		coarser, err := newScorer(ctx, w, t)
		if err != nil {
			return nil, err
		}
		scorers = slices.Insert(scorers, 0, coarser)
	}
	return scorers, nil
}

// withHalfTheLevels returns the tally that the sample would have if each two neighbouring levels were one.
func (t *tally) withHalfTheLevels() *tally {
	coarse := newTally(newLayout(newOutline(1, t.size(), nil), (t.levels+1)/2), t.patterns())
	pixels, key := make([]uint8, t.size()), make([]uint64, coarse.words)
	for pattern, counts := range t.counts {
		t.unpack(pixels, t.key(pattern))
		for i := range pixels {
			pixels[i] /= 2
		}
		coarse.pack(key, pixels, len(pixels))
		coarse.addCounts(key, counts)
	}
	return coarse
}
