package chart

import (
	"fmt"
	"math"
	"strconv"
)

// scale places an axis's numbers from 0 to 1.
type scale struct {
	Axis
	low, high  float64 // the ends; on a log axis, their logarithms
	asideShare float64 // how much of the panel's width the axis's Aside takes
}

func (c *Chart) xScale() scale {
	across := extent{axis: c.X}
	for series := range allSeries(c.Panels) {
		for x := range series.xs() {
			across.include(x)
		}
	}
	return across.scale(0.03, false)
}

// yScale spans what the x axis shows of some panels.
func (c *Chart) yScale(panels []Panel) scale {
	up := extent{axis: c.Y}
	var crossed bool
	for series := range allSeries(panels) {
		for _, point := range series.Points {
			if (c.X.Min == nil || point.X >= *c.X.Min) && (c.X.Max == nil || point.X <= *c.X.Max) {
				up.includePoint(point)
			}
		}
		for _, point := range series.Aside {
			up.includePoint(point)
		}
		for _, box := range series.Boxes {
			up.includePoint(Point{Y: box.Median, Low: box.Lower, High: box.Upper})
			up.include(box.Low)
			up.include(box.High)
		}
		crossed = crossed || len(series.Crosses) > 0 || series.AsideCross
	}
	if c.Kind == Bar {
		up.include(0)
	}
	margin := 0.05
	if crossed {
		margin = 0.1 // so that the crosses stand clear of the data
	}
	y := up.scale(margin, c.Kind == Bar)
	if c.Kind == Heatmap && len(c.Y.Categories) > 0 {
		y.low, y.high = y.high, y.low // downwards, as a table is read
	}
	return y
}

func (c *Chart) valueScale() scale {
	shade := extent{axis: c.Value}
	for _, panel := range c.Panels {
		for _, cell := range panel.Cells {
			shade.include(cell.Value)
		}
	}
	return shade.scale(0, false)
}

// extent is the least and greatest of the numbers that an axis can show.
type extent struct {
	axis      Axis
	low, high float64
	any       bool
}

func (e *extent) include(value float64) {
	switch {
	case !finite(value) || e.axis.Log && value <= 0:
	case !e.any:
		e.low, e.high = value, value
		e.any = true
	case value < e.low:
		e.low = value
	case value > e.high:
		e.high = value
	}
}

func (e *extent) includePoint(point Point) {
	e.include(point.Y)
	e.include(point.Low)
	e.include(point.High)
}

func finite(value float64) bool { return !math.IsInf(value, 0) && !math.IsNaN(value) }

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
	s.widen(margin, standing)
	return s
}

// widen moves the ends that the axis leaves open outwards.
func (s *scale) widen(margin float64, standing bool) {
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

	onZero := standing && !s.Log
	keepLow := s.Min != nil || onZero && s.low == 0 && (s.Max == nil || !flat)
	keepHigh := s.Max != nil || onZero && s.high == 0 && !flat
	tooNear := flat && s.Min != nil && s.Max != nil
	if tooNear || !keepLow {
		s.low = max(s.low-room, -math.MaxFloat64)
	}
	if tooNear || !keepHigh {
		s.high = min(s.high+room, math.MaxFloat64)
	}
}

func (s *scale) transform(value float64) float64 {
	if s.Log {
		return math.Log10(value)
	}
	return value
}

// at returns a number's place, which is outside 0…1 if the axis does not reach it.
func (s *scale) at(value float64) float64 {
	if s.Log && value <= 0 {
		return -1
	}
	const far = 1e4
	// Halves, because the difference of two floats may be too large for one.
	return min(max((s.transform(value)/2-s.low/2)/(s.high/2-s.low/2), -far), far)
}

// shows reports whether the axis reaches a number.
func (s *scale) shows(value float64) bool {
	place := s.at(value)
	return place > -1e-9 && place < 1+1e-9
}

// asidePlace returns where the axis's Aside stands, as a share of the panel's width.
func (s *scale) asidePlace() float64 { return 1 - 0.4*s.asideShare }

// decimal returns digits × 10^exponent as a person would type it, which a product of floats may not be.
func decimal(digits int64, exponent int) float64 {
	value, _ := strconv.ParseFloat(fmt.Sprintf("%de%d", digits, exponent), 64) // out of range, it is infinite
	return value
}
