package search

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
)

// How many positions are scored at each step of [model.ranked].
const (
	scatterCount = 200
	acrossCount  = 10
	aroundCount  = 30
	climbCount   = 40
	polishCount  = 150
)

type candidate struct {
	at          position
	acquisition float64
}

func byAcquisition(a, b candidate) int { return cmp.Compare(b.acquisition, a.acquisition) }

// climber looks for promising positions by random steps, which suit every kind of dimension alike.
type climber struct {
	model  *model
	random *rand.Rand
	met    []candidate
}

// ranked returns many positions, the most promising first, so that there is a next if the first has been tried.
// It climbs from the best of some random positions and from beside each leader, and then goes on from the highest.
func (m *model) ranked(random *rand.Rand) []position {
	c := &climber{model: m, random: random}
	start := c.bestOf(scatterCount, func() position { return randomPosition(m.space, random) })
	c.climb(start, climbCount)
	for _, leader := range m.leaders {
		if m.excluded != nil {
			leader = c.bestOf(acrossCount, func() position { return c.redraw(leader, m.excluded.index) }).at
		}
		start := c.bestOf(aroundCount, func() position { return c.near(leader) })
		c.climb(start, climbCount)
	}
	c.climb(slices.MinFunc(c.met, byAcquisition), polishCount)

	slices.SortStableFunc(c.met, byAcquisition)
	positions := make([]position, len(c.met))
	for i, met := range c.met {
		positions[i] = met.at
	}
	return positions
}

func (c *climber) score(at position) candidate {
	scored := candidate{at, c.model.acquisition(at)}
	c.met = append(c.met, scored)
	return scored
}

func (c *climber) bestOf(count int, draw func() position) candidate {
	for range count {
		c.score(draw())
	}
	return slices.MinFunc(c.met[len(c.met)-count:], byAcquisition)
}

func (c *climber) climb(from candidate, steps int) {
	for range steps {
		if next := c.score(c.near(from.at)); next.acquisition > from.acquisition {
			from = next
		}
	}
}

// redraw gives one dimension any value.
func (c *climber) redraw(at position, index int) position {
	moved := slices.Clone(at)
	moved[index] = c.model.space[index].snap(c.random.Float64())
	return moved
}

// near moves one dimension and a random share of the others, by a step of any size from 0.002 to 0.3.
func (c *climber) near(at position) position {
	step := 0.3 * math.Exp(-5*c.random.Float64())
	picked := c.random.IntN(len(at))
	share := c.random.Float64()
	moved := slices.Clone(at)
	for i, d := range c.model.space {
		switch {
		case i == picked && d.Kind == Choice:
			moved[i] = d.snap(c.random.Float64())
		case i == picked && d.Kind == Integer: // a step below one whole number would seldom move it
			moved[i] = d.snap(at[i] + max(step, 1/d.count())*c.random.NormFloat64())
		case i == picked || d.Kind != Choice && c.random.Float64() < share:
			moved[i] = d.snap(at[i] + step*c.random.NormFloat64())
		}
	}
	return moved
}
