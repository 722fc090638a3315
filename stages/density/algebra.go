package density

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/lapack/lapack64"
	"gonum.org/v1/gonum/mat"

	"github.com/xp/xp/stages/internal/matrix"
)

// square is a matrix with a row and a column for each pixel, stored whole and row by row.
type square = matrix.Matrix[float64]

func zeros(size int) square { return matrix.New[float64](size, size) }

func identity(size int) square {
	m := zeros(size)
	for i := range size {
		m.Set(i, i, 1)
	}
	return m
}

func clone(m square) square { return matrix.Of(slices.Clone(m.Data), m.Rows, m.Columns) }

func dense(m square) *mat.Dense { return mat.NewDense(m.Rows, m.Columns, m.Data) }

// times returns a·b, whatever becomes of the stage: it is for products that are too brief to interrupt.
func times(a, b matrix.Matrix[float64]) matrix.Matrix[float64] {
	c := matrix.New[float64](a.Rows, b.Columns)
	// Only a context can fail it.
	_ = matrix.NewMultiplier[float64](nil).Multiply(context.Background(), matrix.Set, c, a, b)
	return c
}

// logDeterminant returns ln |det m|. gonum's own LogDet adds in an order that varies from run to run.
func logDeterminant(m square) (sum float64) {
	lu := clone(m)
	lapack64.Getrf(dense(lu).RawMatrix(), make([]int, m.Rows))
	for i := range m.Rows {
		sum += math.Log(math.Abs(lu.At(i, i)))
	}
	return sum
}

func inverse(m square) (square, error) {
	result := zeros(m.Rows)
	return result, dense(result).Inverse(dense(m))
}

// dot adds in order. Here and in the other arithmetic that steers a fit, a conversion round a product keeps
// arm64 from fusing it with a sum, so that every processor takes the same way.
func dot(a, b []float64) (sum float64) {
	for i, x := range a {
		sum += float64(x * b[i])
	}
	return sum
}

// addScaled adds factor·b to a.
func addScaled(a []float64, factor float64, b []float64) {
	for i, x := range b {
		a[i] += float64(factor * x)
	}
}

func scale(a []float64, factor float64) {
	for i := range a {
		a[i] *= factor
	}
}

func ceilDivide(a, b int) int { return (a + b - 1) / b }
