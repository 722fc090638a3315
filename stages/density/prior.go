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
		sum += p.logOf(sizes.magnitudes[i], sizes.squares[i])
	}
	return sum
}

// logDensity returns Σ ln p(zᵢ) for one code.
func (p prior) logDensity(code []float64) (sum float64) {
	for _, z := range code {
		sum += p.logOf(math.Abs(z), float64(z*z))
	}
	return sum
}

var logTwoPi = math.Log(2 * math.Pi)

// logOf returns ln p(z), given |z| and z². It is linear in both, so their means give its mean.
func (p prior) logOf(magnitude, square float64) float64 {
	if p == normal {
		return -(square + logTwoPi) / 2
	}
	return -(magnitude + math.Ln2)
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
