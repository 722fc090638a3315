package search

import (
	"math/rand/v2"
	"slices"
)

// takeTurn varies the aim from one proposal to the next. Plain expected improvement explores too much for a search of
// tens of trials, so odd proposals shrink the variance. It also stays in the first good valley, so every third proposal
// looks elsewhere.
func (m *model) takeTurn(number int, random *rand.Rand) {
	switch {
	case number%3 == 0:
		m.seekRival(random)
	case number%2 == 1:
		m.loss.variance /= 4
	}
}

// band is the positions that are near a coordinate in one dimension, or that have the same option of a choice.
type band struct {
	Dimension
	index  int
	centre float64
}

func (b *band) holds(at position) bool {
	const reach = 0.25
	return b.gap(at[b.index], b.centre) <= reach*reach
}

// seekRival rules out the favourite's value of one dimension, and aims to improve on the best result without it.
func (m *model) seekRival(random *rand.Rand) {
	var eligible []int
	for i, d := range m.space {
		if d.Low < d.High {
			eligible = append(eligible, i)
			if d.Kind == Choice { // twice as likely, as each option may have a valley of its own
				eligible = append(eligible, i)
			}
		}
	}
	if len(eligible) == 0 {
		return
	}
	index := eligible[random.IntN(len(eligible))]
	m.excluded = &band{m.space[index], index, m.leaders[0][index]}

	rivals := slices.DeleteFunc(slices.Clone(m.results), func(o observation) bool { return m.excluded.holds(o.at) })
	if len(rivals) > 0 {
		m.best, _ = m.loss.predict(rivals[0].at)
	}
	for i, rival := range rivals[:min(len(rivals), 2)] {
		m.leaders[len(m.leaders)-1-i] = rival.at
	}
}
