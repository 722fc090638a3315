package chart

import (
	"fmt"
	"math"
	"strconv"
)

// scale places an axis's numbers from 0 to 1.
type scale struct {
	Axis
	low, high float64 // the ends; on a log axis, their logarithms
}

// extent is the least and greatest of the numbers that an axis can show.
type extent struct {
	axis      Axis
	low, high float64
	any       bool
}

func (e *extent) include(value float64) {
	switch {
	case math.IsInf(value, 0) || e.axis.Log && value <= 0:
	case !e.any:
		e.low, e.high, e.any = value, value, true
	case value < e.low:
		e.low = value
	case value > e.high:
		e.high = value
	}
}

// scale returns a scale that reaches past the numbers by a share of their span, except at 0 where they stand on it.
func (e extent) scale(margin float64, standing bool) scale {
	s := scale{Axis: e.axis, low: 0, high: 1}
	if len(s.Categories) > 0 {
		s.low, s.high = -0.5, float64(len(s.Categories))-0.5
		return s
	}
	if e.any {
		s.low, s.high = s.transform(e.low), s.transform(e.high)
	}
	if s.Min != nil {
		s.low = s.transform(*s.Min)
		s.high = max(s.low, s.high)
	}
	if s.Max != nil {
		s.high = s.transform(*s.Max)
		s.low = min(s.low, s.high)
	}

	room := (s.high/2 - s.low/2) * (2 * margin)
	size := max(math.Abs(s.low), math.Abs(s.high))
	flat := s.high-s.low <= size*1e-12+1e-300 // ticks could not tell the ends apart
	switch {
	case flat && (s.Log || size < 1e-290 || s.Whole && size < 1e9):
		room = 1
	case flat:
		room = size / 20
	case standing && s.Log:
		room = max(room, 0.15) // or the lowest bar would have no height
	}
	standing = standing && !s.Log
	tooNear := flat && s.Min != nil && s.Max != nil
	if tooNear || s.Min == nil && !(standing && s.low == 0 && (s.Max == nil || !flat)) {
		s.low = max(s.low-room, -math.MaxFloat64)
	}
	if tooNear || s.Max == nil && !(standing && s.high == 0 && !flat) {
		s.high = min(s.high+room, math.MaxFloat64)
	}
	return s
}

func (s scale) transform(value float64) float64 {
	if s.Log {
		return math.Log10(value)
	}
	return value
}

// at returns a number's place, which is outside 0…1 if the axis does not reach it.
func (s scale) at(value float64) float64 {
	if s.Log && value <= 0 {
		return -1
	}
	const far = 1e4
	// Halves, because the difference of two floats may be too large for one.
	return min(max((s.transform(value)/2-s.low/2)/(s.high/2-s.low/2), -far), far)
}

// shows reports whether the axis reaches a number.
func (s scale) shows(value float64) bool {
	place := s.at(value)
	return place > -1e-9 && place < 1+1e-9
}

// decimal returns digits × 10^exponent as a person would type it, which a product of floats may not be.
func decimal(digits int64, exponent int) float64 {
	value, _ := strconv.ParseFloat(fmt.Sprintf("%de%d", digits, exponent), 64) // out of range, it is infinite
	return value
}
