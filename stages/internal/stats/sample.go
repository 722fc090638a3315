// Package stats groups a table's rows and describes each group's numbers, the same way for tables and for plots.
package stats

import (
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/stat/distuv"
)

// Sample describes some numbers. If one of them is NaN, so is everything but N.
type Sample struct {
	N              int
	Mean, Min, Max float64
	SD             float64 // with N − 1 below the line; 0 for one number
}

// Finite reports whether value is neither NaN nor infinite.
func Finite(value float64) bool { return math.Abs(value) <= math.MaxFloat64 }

// Describe sums up values. Its sums run in order, so that its last bits repeat.
func Describe(values []float64) Sample {
	if len(values) == 0 {
		return Sample{}
	}
	s := Sample{N: len(values), Min: slices.Min(values), Max: slices.Max(values)}
	if !Finite(s.Min) || !Finite(s.Max) {
		s.Mean = s.Min + s.Max
		s.SD = math.NaN()
		return s
	}
	if s.Min == s.Max {
		s.Mean = s.Min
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
		squares += float64(deviation * deviation) // the conversion forbids a fused multiply-add, whose bits differ
	}
	s.Mean = min(max(mean*unit, s.Min), s.Max)
	s.SD = math.Sqrt(squares/float64(s.N-1)) * unit
	return s
}

// Plus describes the same numbers with offset added to each.
func (s Sample) Plus(offset float64) Sample {
	s.Mean += offset
	s.Min += offset
	s.Max += offset
	return s
}

func (s Sample) standardError() float64 { return s.SD / math.Sqrt(float64(s.N)) }

// criticalValues keeps Student's 97.5% point for each N that was asked for, since finding one takes a search.
var criticalValues sync.Map

// CI95 returns half the width of the mean's 95% confidence interval, by Student's t; 0 for one number.
func (s Sample) CI95() float64 {
	if s.N < 2 {
		return 0
	}
	t, known := criticalValues.Load(s.N)
	if !known {
		t = student(float64(s.N - 1)).Quantile(0.975)
		criticalValues.Store(s.N, t)
	}
	return t.(float64) * s.standardError()
}

func student(freedom float64) distuv.StudentsT { return distuv.StudentsT{Sigma: 1, Nu: freedom} }

// Quantile interpolates between sorted values, as NumPy and R do by default. gonum has only other definitions.
func Quantile(sorted []float64, share float64) float64 {
	place := share * float64(len(sorted)-1)
	below := int(place)
	weight := place - float64(below)
	if weight == 0 || sorted[below] == sorted[below+1] {
		return sorted[below]
	}
	return float64((1-weight)*sorted[below]) + float64(weight*sorted[below+1])
}
