package search

import (
	"math/rand/v2"
	"slices"
)

// takeTurn varies the aim from one proposal to the next. Left to itself, expected improvement wanders more than suits
// a search of tens of trials, and yet, once it trusts a valley, polishes that one to the end.
func (m *model) takeTurn(number int, random *rand.Rand) {
	switch {
	case number%3 == 0:
		m.seekRival(random)
	case number%2 == 1:
		m.loss.variance /= 4
	}
}

// slab is the positions that are near a coordinate in one dimension, or that have the same option of a choice.
type slab struct {
	Dimension
	index  int
	centre float64
}

func (s *slab) holds(at position) bool {
	const reach = 0.25
	return s.gap(at[s.index], s.centre) <= reach*reach
}

// seekRival rules out the favourite's value of one dimension, and aims to improve on the best result without it.
func (m *model) seekRival(random *rand.Rand) {
	var lots []int
	for i, d := range m.space {
		if d.Low < d.High {
			lots = append(lots, i)
			if d.Kind == Choice { // a second lot, as each option may have a valley of its own
				lots = append(lots, i)
			}
		}
	}
	if len(lots) == 0 {
		return
	}
	index := lots[random.IntN(len(lots))]
	m.closed = &slab{m.space[index], index, m.leaders[0][index]}

	rivals := slices.DeleteFunc(slices.Clone(m.results), func(o observation) bool { return m.closed.holds(o.at) })
	if len(rivals) > 0 {
		m.best, _ = m.loss.predict(rivals[0].at)
	}
	for i, rival := range rivals[:min(len(rivals), 2)] {
		m.leaders[len(m.leaders)-1-i] = rival.at
	}
}
