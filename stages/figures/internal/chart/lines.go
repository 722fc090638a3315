package chart

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/plot/vg"
)

// polyline is a series on the page: a stretch between each two places where its line breaks.
type polyline []stretch

// stretch is an unbroken line, with the edges of its band if it has one.
type stretch struct {
	middle, low, high []vg.Point
	first             Point
}

func (l polyline) edges() [][]vg.Point {
	var edges [][]vg.Point
	for _, s := range l {
		edges = append(edges, s.middle, s.low, s.high)
	}
	return edges
}

func (l polyline) hasBand() bool {
	return slices.ContainsFunc(l, func(s stretch) bool { return s.low != nil })
}

func (p *panel) traceLines() {
	p.lines = make([]polyline, len(p.Series))
	for s, series := range p.Series {
		points := series.Points
		lastBreak := vg.Length(math.Inf(-1))
		for _, x := range series.Crosses {
			// A break for each column of pixels looks the same as all.
			if p.placeX(x)-lastBreak < pixel {
				continue
			}
			lastBreak = p.placeX(x)
			end, _ := slices.BinarySearchFunc(points, x, func(point Point, x float64) int {
				return cmp.Compare(point.X, x)
			})
			if end > 0 {
				p.lines[s] = append(p.lines[s], p.newStretch(points[:end]))
			}
			points = points[end:]
		}
		if len(points) > 0 {
			p.lines[s] = append(p.lines[s], p.newStretch(points))
		}
	}
}

func (p *panel) newStretch(points []Point) stretch {
	s := stretch{first: points[0]}
	s.middle = p.trace(points, func(point Point) float64 { return point.Y })
	if len(p.page.Labels) <= MostBands && len(points) > 1 && slices.ContainsFunc(points, Point.hasSpread) {
		s.low = p.trace(points, func(point Point) float64 { return point.Low })
		s.high = p.trace(points, func(point Point) float64 { return point.High })
	}
	return s
}

// trace places a line's points. Of those in one column of pixels it keeps the first, lowest, highest and last,
// which look the same as all.
func (p *panel) trace(points []Point, y func(Point) float64) []vg.Point {
	kept := make([]vg.Point, 0, min(len(points), 1024))
	for i := 0; i < len(points); {
		first := p.place(points[i].X, y(points[i]))
		lowest, highest, last := first, first, first
		for i++; i < len(points); i++ {
			next := p.place(points[i].X, y(points[i]))
			if next.X-first.X >= pixel {
				break
			}
			last = next
			if next.Y < lowest.Y {
				lowest = next
			} else if next.Y > highest.Y {
				highest = next
			}
		}
		if highest.X < lowest.X {
			lowest, highest = highest, lowest
		}
		column := []vg.Point{first, lowest, highest, last}
		kept = append(kept, slices.Compact(column)...)
	}
	return kept
}

// climbOf returns how far a line travels up and down, within a height.
func climbOf(points []vg.Point, height vg.Length) vg.Length {
	var climb vg.Length
	for i := 1; i < len(points); i++ {
		climb += min(vg.Length(math.Abs(float64(points[i].Y-points[i-1].Y))), height)
	}
	return climb
}

func (p *panel) paintBands(to painter) {
	for s, l := range p.lines {
		for _, part := range l {
			if part.low != nil {
				to.band(part.low, part.high, translucent(p.page.colour(p.Series[s].Index), bandOpacity))
			}
		}
	}
}

// paintLine draws a series's line. A point that stands alone gets a dot and an error bar, or it would not show.
func (p *panel) paintLine(to painter, s int) {
	series := p.Series[s]
	colour := p.page.colour(series.Index)
	for _, part := range p.lines[s] {
		to.line(part.middle, p.page.look.width, opaque(colour))
		if len(part.middle) > 1 {
			continue
		}
		p.paintErrorBar(to, part.middle[0].X, part.first, dotRadius, colour)
		if !p.page.look.dotted {
			p.page.paintDot(to, part.middle[0], series.Index)
		}
	}
	if p.page.look.dotted {
		p.paintDots(to, series)
	}
}
