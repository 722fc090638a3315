package search

import (
	"math"
	"strconv"
)

// Kind says which values a [Dimension] takes.
type Kind int

const (
	Uniform    Kind = iota // any number from Low to High
	LogUniform             // the same on a log scale; Low is above 0
	Integer                // the whole numbers from Low to High
	Choice                 // the whole numbers from Low to High, as labels without an order
)

// Dimension is one parameter of a search. Its bounds are finite and included, and Low is not above High.
type Dimension struct {
	Kind      Kind
	Low, High float64
}

// Among returns a choice among n options, whose values are 0 to n-1.
func Among(n int) Dimension { return Dimension{Kind: Choice, High: float64(n - 1)} }

// Round keeps six digits of a continuous dimension's range, which makes labels short. The result is within the range.
func (d Dimension) Round(value float64) float64 {
	// A narrow range far from 0, such as 1000 to 1001, needs more digits to tell its values apart.
	narrowness := max(-d.Low, d.High) / (d.High - d.Low)
	digits := 6 + int(min(9, math.Log10(max(1, narrowness))))
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(value, 'e', digits-1, 64), 64)
	return min(max(rounded, d.Low), d.High)
}

func (d Dimension) discrete() bool { return d.Kind == Integer || d.Kind == Choice }

// count returns the number of values of a discrete dimension.
func (d Dimension) count() float64 { return d.High - d.Low + 1 }

// isSize reports whether a dimension looks like a size, such as 10 to 1000 trees, where a step matters more at the
// low end than at the high one. The model sees the cube root of a size, which is between an even scale and a log scale.
func (d Dimension) isSize() bool { return d.Kind == Integer && d.Low >= 1 && d.High >= 3*d.Low }

func (d Dimension) roots() (low, high float64) {
	return math.Cbrt(d.Low - 0.5), math.Cbrt(d.High + 0.5)
}

// value returns the value at a coordinate from 0 to 1.
func (d Dimension) value(coordinate float64) float64 {
	switch {
	case d.isSize():
		low, high := d.roots()
		root := low + coordinate*(high-low)
		return min(max(math.Round(root*root*root), d.Low), d.High)
	case d.discrete() || d.Low == d.High:
		return min(d.Low+math.Floor(coordinate*d.count()), d.High)
	case d.Kind == LogUniform:
		return d.Round(math.Exp(math.Log(d.Low) + coordinate*(math.Log(d.High)-math.Log(d.Low))))
	}
	return d.Round(d.Low + coordinate*(d.High-d.Low))
}

// coordinate is the inverse of value.
func (d Dimension) coordinate(value float64) float64 {
	switch {
	case d.isSize():
		low, high := d.roots()
		return (math.Cbrt(value) - low) / (high - low)
	case d.discrete() || d.Low == d.High:
		return (value - d.Low + 0.5) / d.count()
	case d.Kind == LogUniform && math.Log(d.Low) < math.Log(d.High):
		return (math.Log(value) - math.Log(d.Low)) / (math.Log(d.High) - math.Log(d.Low))
	}
	return (value - d.Low) / (d.High - d.Low)
}

// snap returns the nearest coordinate that a value has.
func (d Dimension) snap(coordinate float64) float64 {
	coordinate = min(max(coordinate, 0), 1)
	if d.discrete() {
		return d.coordinate(d.value(coordinate))
	}
	return coordinate
}

// Space is the parameters of a search. A setting has a value for each, in this order.
type Space []Dimension

// position is a setting as the model sees it: a coordinate from 0 to 1 for each dimension.
type position []float64

func (s Space) position(values []float64) position {
	at := make(position, len(s))
	for i, d := range s {
		at[i] = d.coordinate(values[i])
	}
	return at
}

func (s Space) values(at position) []float64 {
	values := make([]float64, len(s))
	for i, d := range s {
		values[i] = d.value(at[i])
	}
	return values
}

// choiceGap puts two options as far apart as two fifths of a range.
const choiceGap = 0.4 * 0.4

// gap returns the squared distance between two coordinates. All options of a choice are equally far apart.
func (d Dimension) gap(a, b float64) float64 {
	if d.Kind == Choice && a != b {
		return choiceGap
	}
	return (a - b) * (a - b)
}

// Holds reports whether values are a setting of the space.
func (s Space) Holds(values []float64) bool {
	if len(values) != len(s) {
		return false
	}
	for i, d := range s {
		if !(d.Low <= values[i] && values[i] <= d.High) {
			return false
		}
	}
	return true
}
