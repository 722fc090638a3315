package density

import (
	"math"
	"math/rand/v2"

	"github.com/xp/xp/stages/internal/matrix"
)

// prior is the distribution of each entry of the code.
type prior string

const (
	normal  prior = "normal"
	laplace prior = "laplace"
)

// logLikelihood returns L for an encoder whose codes have these sizes.
func (p prior) logLikelihood(encoder square, sizes codeSizes) float64 {
	sum := logDeterminant(encoder)
	for i := range encoder.Rows {
		if p == normal {
			sum -= (sizes.squares[i] + math.Log(2*math.Pi)) / 2
		} else {
			sum -= sizes.magnitudes[i] + math.Ln2
		}
	}
	return sum
}

// draw returns random codes, one a row.
func (p prior) draw(random *rand.Rand, count, size int) matrix.Matrix[float64] {
	codes := matrix.New[float64](count, size)
	for i := range codes.Data {
		if p == normal {
			codes.Data[i] = random.NormFloat64()
		} else {
			codes.Data[i] = random.ExpFloat64() - random.ExpFloat64()
		}
	}
	return codes
}
