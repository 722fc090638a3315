package activebasis

import (
	"math"
	"sync"
)

// These turn a row of energies into features in place, in 32 bits, for detect. Scores are all that it needs, and they
// agree with those of [features.saturate] to about five digits. Learning needs more, since it chooses among near ties.

func saturateCorrelation(energies, factors []float32) {
	const root = 4 // of the threshold
	factors = factors[:len(energies)]
	for x, energy := range energies {
		r := atMost(energy*factors[x], threshold)
		energies[x] = float32(math.Sqrt(float64(r))) - root
	}
}

// The sigmoid is tabled as far as it differs from its ceiling in 32 bits, and read by linear interpolation.
const (
	sigmoidSteps = 4096
	stepsInOne   = 64
)

// sigmoidPiece is the sigmoid less its ceiling at the start of a step, and how much it rises over the step.
type sigmoidPiece struct{ start, rise float32 }

var sigmoidTable = sync.OnceValue(func() *[sigmoidSteps]sigmoidPiece {
	table := new([sigmoidSteps]sigmoidPiece)
	for i := range table {
		start, end := sigmoid(float64(i)/stepsInOne), sigmoid(float64(i+1)/stepsInOne)
		table[i] = sigmoidPiece{float32(start - saturation), float32(end - start)}
	}
	return table
})

func saturateLikelihood(energies, factors []float32) {
	table := sigmoidTable()
	factors = factors[:len(energies)]
	for x, energy := range energies {
		position := atMost(energy*factors[x]*stepsInOne, sigmoidSteps-1)
		step := int32(position)
		piece := &table[step&(sigmoidSteps-1)]
		energies[x] = piece.start + float32((position-float32(step))*piece.rise)
	}
}

// atMost is min for numbers that are not negative. Their bits are in the same order as they are, and comparing those
// needs neither a branch nor the care that min takes over NaN.
func atMost(value, limit float32) float32 {
	return math.Float32frombits(min(math.Float32bits(value), math.Float32bits(limit)))
}
