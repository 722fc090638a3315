// Package stats groups a table's rows and describes each group's numbers, the same way for tables and for plots.
package stats

import (
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/stat/distuv"
)

// Sample describes some numbers.
type Sample struct {
	N              int
	Mean, Min, Max float64
	SD             float64 // with N − 1 below the line; 0 for one number
}

// Finite reports whether value is neither NaN nor infinite.
func Finite(value float64) bool { return math.Abs(value) <= math.MaxFloat64 }

// Describe sums up values, which are finite and at least one. Its sums run in order, so that its last bits repeat.
func Describe(values []float64) Sample {
	s := Sample{N: len(values), Min: slices.Min(values), Max: slices.Max(values)}
	if s.Mean = s.Min; s.Min == s.Max {
		return s
	}
	// Dividing by a power of two is exact, and keeps the squares from overflowing or vanishing.
	_, exponent := math.Frexp(max(-s.Min, s.Max))
	unit := math.Ldexp(1, exponent-1)
	var sum, squares float64
	for _, value := range values {
		sum += value / unit
	}
	mean := sum / float64(s.N)
	for _, value := range values {
		deviation := value/unit - mean
		squares += float64(deviation * deviation)
	}
	s.Mean, s.SD = min(max(mean*unit, s.Min), s.Max), math.Sqrt(squares/float64(s.N-1))*unit
	return s
}

// quantiles keeps Student's 97.5% point for each N that was asked for, since finding one takes a search.
var quantiles sync.Map

// CI95 returns half the width of the mean's 95% confidence interval, by Student's t; 0 for one number.
func (s Sample) CI95() float64 {
	if s.N < 2 {
		return 0
	}
	t, known := quantiles.Load(s.N)
	if !known {
		t = distuv.StudentsT{Sigma: 1, Nu: float64(s.N - 1)}.Quantile(0.975)
		quantiles.Store(s.N, t)
	}
	return t.(float64) * (s.SD / math.Sqrt(float64(s.N)))
}
