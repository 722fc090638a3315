package activebasis

import (
	"context"

	"github.com/xp/xp/stages/internal/kernel"
)

// match is how well a template fits an image, and how far the template moves to do so.
type match struct {
	Image  int
	Score  float64
	DY, DX int `json:",omitempty"`
}

// scorer scores templates against a corpus. It serves one thread.
type scorer struct {
	*corpus
	sums    []float32
	matches []match
}

// score returns a template's best match with each image: its log-likelihood ratio, or its correlation.
// The next call writes over them.
func (s *scorer) score(ctx context.Context, elements []element) ([]match, error) {
	if s.matches == nil {
		s.sums, s.matches = make([]float32, s.count), make([]match, s.count)
	}
	starts, weights := make([]int, len(elements)), make([]float32, len(elements))
	highest := s.highestScore(elements)
	for i, e := range elements {
		weights[i] = float32(e.Weight)
	}
	shifts := outwards(s.TemplateShift)
	for _, dy := range shifts {
		for _, dx := range shifts {
			for i, e := range elements {
				starts[i] = s.peaksAt(e.Y+dy, e.X+dx, e.K)
			}
			kernel.SumLargest(s.sums, s.peaks, starts, weights, justZero)
			first := dy == 0 && dx == 0
			for image, short := range s.sums {
				if score := highest + float64(short); first || score > s.matches[image].Score {
					s.matches[image] = match{image, score, dy, dx}
				}
			}
		}
		if err := ctx.Err(); err != nil {
			return nil, err
		}
	}
	return s.matches, nil
}

// highestScore returns a template's score where every feature is at the ceiling, from which maps count down.
func (m model) highestScore(elements []element) (highest float64) {
	for _, e := range elements {
		highest += float64(float32(e.Weight))*m.ceiling() - e.LogZ
	}
	return highest
}

// peaksAt returns where the images' peaks at a place begin.
func (c *corpus) peaksAt(y, x, k int) int {
	if !c.reachable.holds(y, x) {
		return c.reachable.size() * c.count
	}
	return c.reachable.index(y, x, k) * c.count
}
