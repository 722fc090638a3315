// Package search proposes the next setting to try, from the results of those before it.
//
// The first few settings are spread over the space. After those, a Gaussian process is fitted to the losses, and the
// proposal is the setting with the highest expected improvement on the best loss so far (Jones, Schonlau and Welch,
// 1998). If trials have failed, a second process learns where, and the improvement is weighed by the chance of success.
// Every third proposal looks for a rival to the best setting, so that a search does not end in the first valley.
//
// A proposal depends on the space, the seed and the trials alone. To keep it so, nothing here holds state or reads
// the clock, and every sum has a fixed order: gonum's floats.Sum and stat.Mean, whose last bits depend on a slice's
// address, must not be used. Processors of different families may round differently, and so propose differently.
package search

import (
	"encoding/binary"
	"math"
	"math/rand/v2"
	"slices"
)

// State says how far a trial has come.
type State int

const (
	Finished State = iota // it has a loss; NaN and both infinities count as Failed
	Failed                // it has no loss, and proposals avoid the places where that happens
	Running               // its loss is not to be seen yet, and proposals keep away from it
)

// Trial is a setting that was proposed, and what came of it.
type Trial struct {
	Values []float64 // one for each dimension of the space
	Loss   float64   // lower is better
	State  State
}

func (t Trial) succeeded() bool {
	return t.State == Finished && !math.IsNaN(t.Loss) && !math.IsInf(t.Loss, 0)
}

func (t Trial) failed() bool { return t.State != Running && !t.succeeded() }

// Propose returns the setting to try after trials, which are all the earlier proposals in their order.
// It differs from each of them. If no such setting is left, ok is false.
func Propose(space Space, seed int, trials []Trial) (values []float64, ok bool) {
	random := stream(seed, len(trials))
	var candidates []position
	if len(trials) < openingSize(space) {
		candidates = []position{initialPositions(space, seed)[len(trials)]}
	} else if m, ok := newModel(space, trials); ok {
		m.takeTurn(len(trials), random)
		candidates = m.ranked(random)
	}
	for _, at := range candidates {
		if values := space.values(at); !wasTried(trials, values) {
			return values, true
		}
	}
	return anyUntried(space, trials, random)
}

// stream returns the random numbers of one step of a search.
func stream(seed, step int) *rand.Rand {
	var key [32]byte
	binary.LittleEndian.PutUint64(key[:], uint64(seed))
	binary.LittleEndian.PutUint64(key[8:], uint64(step))
	return rand.New(rand.NewChaCha8(key))
}

// openingSize returns the number of trials that are made without a model.
func openingSize(space Space) int { return min(4+len(space), 12) }

// initialPositions returns the first positions, a Latin hypercube: each dimension is cut into as many equal parts as
// there are positions, and each part has one.
func initialPositions(space Space, seed int) []position {
	random := stream(seed, -1)
	positions := make([]position, openingSize(space))
	for range space {
		for i, part := range random.Perm(len(positions)) {
			coordinate := (float64(part) + random.Float64()) / float64(len(positions))
			positions[i] = append(positions[i], coordinate)
		}
	}
	return positions
}

func randomPosition(space Space, random *rand.Rand) position {
	at := make(position, len(space))
	for i, d := range space {
		at[i] = d.snap(random.Float64())
	}
	return at
}

func wasTried(trials []Trial, values []float64) bool {
	return slices.ContainsFunc(trials, func(t Trial) bool { return slices.Equal(t.Values, values) })
}

// anyUntried draws a setting, and counts on from it until it meets a new one. In a discrete space, one more step than
// there are trials must find a new setting if there is any. A continuous range is drawn again at each step, and the
// spare steps are for one so narrow that it holds only a few numbers.
func anyUntried(space Space, trials []Trial, random *rand.Rand) (values []float64, ok bool) {
	const spareSteps = 100
	values = space.values(randomPosition(space, random))
	for range len(trials) + spareSteps {
		if !wasTried(trials, values) {
			return values, true
		}
		carry := true
		for i, d := range space {
			switch {
			case !d.discrete():
				values[i] = d.value(random.Float64())
			case carry && values[i] < d.High:
				values[i]++
				carry = false
			case carry:
				values[i] = d.Low
			}
		}
	}
	return nil, false
}
