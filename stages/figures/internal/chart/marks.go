package chart

import (
	"context"
	"image/color"
	"iter"
	"math"

	"gonum.org/v1/plot/vg"

	"github.com/xp/xp/stages/draw"
)

// painter draws marks, and leaves out what lies beyond the data's area.
// The points of a line or band run from left to right.
type painter interface {
	line(points []vg.Point, width vg.Length, colour color.NRGBA)
	band(low, high []vg.Point, colour color.NRGBA)
	dot(at vg.Point, radius vg.Length, shape int, colour color.NRGBA)
	box(r vg.Rectangle, colour color.NRGBA)
}

const (
	lineWidth   = vg.Length(1.4)
	dotRadius   = vg.Length(2.4)
	crossReach  = vg.Length(2.6)
	bandOpacity = 0.2
	mostDots    = 30 // on one line
)

// look is how heavy the marks are: lighter as they grow in number.
type look struct {
	width, radius  vg.Length
	opacity        float64
	dotted, shaped bool
	slots          int // of bars or boxes in a category
}

func (c *Chart) newLook() look {
	l := look{width: lineWidth, radius: dotRadius, opacity: 1, dotted: true, shaped: !c.graded()}
	var points, longest, count int
	for series := range allSeries(c.Panels) {
		points += len(series.Points)
		longest = max(longest, len(series.Points))
		count++
	}
	switch {
	case c.Kind == Bar || c.Kind == Box:
		l.slots = c.slots()
	case c.Kind == Line:
		l.dotted = len(c.Labels) <= 16 && longest <= mostDots/max(1, c.Columns)
		if len(c.Labels) > MostBands || points > 1000*count {
			l.width /= 2
		}
	case points > 100:
		lightness := math.Pow(100/float64(points), 0.2)
		l.radius = max(0.6, dotRadius*vg.Length(lightness))
		l.opacity = min(0.7, max(0.2, 1.5*lightness))
	}
	return l
}

// shape tells series apart where a page is printed in grey.
func (l look) shape(series int) int {
	if l.shaped {
		return series
	}
	return 0
}

// xs yields the X of each of a series's marks.
func (s Series) xs() iter.Seq[float64] {
	return func(yield func(float64) bool) {
		for _, point := range s.Points {
			if !yield(point.X) {
				return
			}
		}
		for _, box := range s.Boxes {
			if !yield(box.X) {
				return
			}
		}
		for _, x := range s.Crosses {
			if !yield(x) {
				return
			}
		}
	}
}

// shapes counts the marks that are drawn one by one.
func (p *panel) shapes() int {
	const shapesInBox = 6
	count := len(p.Cells) + len(p.Series)
	for _, series := range p.Series {
		count += shapesInBox*len(series.Boxes) + len(series.Crosses) + len(series.Aside)
		if p.page.Kind != Line {
			count += len(series.Points)
		}
	}
	return count
}

// paint draws the grid and the data. It stops early if ctx ends.
func (p *panel) paint(ctx context.Context, to painter) {
	kind := p.page.Kind
	if kind == Heatmap {
		p.paintCells(to)
		return
	}
	p.paintGrid(to, p.area.Min.X)
	p.paintBands(to)
	for s, series := range p.Series {
		if ctx.Err() != nil {
			return
		}
		switch kind {
		case Bar:
			p.paintBars(to, series)
		case Box:
			p.paintBoxes(to, series)
		case Line:
			p.paintLine(to, s)
		case Scatter:
			p.paintDots(to, series)
		}
	}
	p.paintCrosses(to)
	if p.x.Aside != "" {
		p.paintAside(to)
	}
}

// paintGrid draws the grid's lines to the right of a place.
func (p *panel) paintGrid(to painter, left vg.Length) {
	const half = pixel / 2
	for _, tick := range p.yTicks {
		if y := p.up(tick.Value); !tick.IsMinor() {
			to.box(rectangle(left, y-half, p.area.Max.X, y+half), opaque(gridColour))
		}
	}
	if p.page.Kind == Bar || p.page.Kind == Box {
		return
	}
	for _, tick := range p.xTicks {
		if x := p.across(tick.Value); !tick.IsMinor() && x >= left {
			to.box(rectangle(x-half, p.area.Min.Y, x+half, p.area.Max.Y), opaque(gridColour))
		}
	}
}

func (p *panel) paintDots(to painter, series Series) {
	look := p.page.look
	colour := translucent(p.page.colour(series.Index), look.opacity)
	for _, point := range series.Points {
		to.dot(p.place(point.X, point.Y), look.radius, look.shape(series.Index), colour)
	}
}

func (p *Page) paintDot(to painter, at vg.Point, series int) {
	to.dot(at, p.look.radius, p.look.shape(series), translucent(p.colour(series), p.look.opacity))
}

// paintCrosses marks, along the top, the places whose values are not finite.
func (p *panel) paintCrosses(to painter) {
	for _, series := range p.Series {
		last := math.Inf(-1)
		for _, x := range series.Crosses {
			if p.page.look.slots > 0 {
				x, _ = p.page.look.slot(series.Index, x)
			}
			if at := p.placeX(x); math.Abs(float64(at)-last) > float64(2.3*crossReach) {
				p.paintCross(to, at, series.Index)
				last = float64(at)
			}
		}
	}
}

func (p *panel) paintCross(to painter, x vg.Length, series int) {
	top := p.area.Max.Y - 1
	bottom := top - 2*crossReach
	colour := opaque(p.page.colour(series))
	to.line([]vg.Point{{X: x - crossReach, Y: top}, {X: x + crossReach, Y: bottom}}, 1.2, colour)
	to.line([]vg.Point{{X: x - crossReach, Y: bottom}, {X: x + crossReach, Y: top}}, 1.2, colour)
}

// paintAside draws the place beyond the x axis's numbers, over any line that runs on past the axis's Max.
func (p *panel) paintAside(to painter) {
	left := p.across(1-p.x.asideShare) + dotRadius // a mark at the last number stays whole
	to.box(rectangle(left, p.area.Min.Y, p.area.Max.X, p.area.Max.Y), opaque(draw.White))
	p.paintGrid(to, left+labelSpace)
	x := p.across(p.x.asidePlace())
	for _, series := range p.Series {
		for _, point := range series.Aside {
			p.paintErrorBar(to, x, point, dotRadius, p.page.colour(series.Index))
			p.page.paintDot(to, vg.Point{X: x, Y: p.placeY(point.Y)}, series.Index)
		}
		if series.AsideCross {
			p.paintCross(to, x, series.Index)
		}
	}
}

func (p *panel) paintErrorBar(to painter, x vg.Length, point Point, reach vg.Length, colour color.RGBA) {
	if !point.hasSpread() {
		return
	}
	half := min(0.4, reach/2)
	low := p.placeY(point.Low)
	high := p.placeY(point.High)
	to.box(rectangle(x-half, low, x+half, high), opaque(colour))
	for _, end := range []vg.Length{low, high} {
		to.box(rectangle(x-reach, end-half, x+reach, end+half), opaque(colour))
	}
}

// rectangle returns the rectangle with two opposite corners.
func rectangle(x0, y0, x1, y1 vg.Length) vg.Rectangle {
	return vg.Rectangle{Min: vg.Point{X: min(x0, x1), Y: min(y0, y1)}, Max: vg.Point{X: max(x0, x1), Y: max(y0, y1)}}
}

// overlap returns the part of r that lies in area, and whether there is any.
func overlap(r, area vg.Rectangle) (vg.Rectangle, bool) {
	r.Min = vg.Point{X: max(r.Min.X, area.Min.X), Y: max(r.Min.Y, area.Min.Y)}
	r.Max = vg.Point{X: min(r.Max.X, area.Max.X), Y: min(r.Max.Y, area.Max.Y)}
	return r, r.Min.X < r.Max.X && r.Min.Y < r.Max.Y
}
