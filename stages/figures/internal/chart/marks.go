package chart

import (
	"context"
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot/vg"
)

// painter draws marks, and leaves out what lies beyond the data's area. The points of a line or band run from left to right.
type painter interface {
	line(points []vg.Point, width vg.Length, colour color.NRGBA)
	band(low, high []vg.Point, colour color.NRGBA)
	dot(at vg.Point, radius vg.Length, shape int, colour color.NRGBA)
	box(r vg.Rectangle, colour color.NRGBA)
}

const (
	lineWidth   = vg.Length(1.4)
	dotRadius   = vg.Length(2.4)
	bandOpacity = 0.2
	mostDots    = 30 // on one line
)

// polyline is a series on the page, with the edges of its band if it has one.
type polyline struct{ middle, low, high []vg.Point }

func (p *Page) polylines() []polyline {
	lines := make([]polyline, len(p.Series))
	for s, series := range p.Series {
		lines[s].middle = p.trace(series.Points, func(point Point) float64 { return point.Y })
		if len(p.Series) <= MostBands && len(series.Points) > 1 && slices.ContainsFunc(series.Points, Point.spread) {
			lines[s].low = p.trace(series.Points, func(point Point) float64 { return point.Low })
			lines[s].high = p.trace(series.Points, func(point Point) float64 { return point.High })
		}
	}
	return lines
}

func (p Point) spread() bool { return p.Low < p.High }

// trace places a line's points. Of those in one column of pixels it keeps the first, lowest, highest and last, which look the same as all.
func (p *Page) trace(points []Point, y func(Point) float64) []vg.Point {
	kept := make([]vg.Point, 0, min(len(points), 1024))
	for i := 0; i < len(points); {
		first := p.place(points[i].X, y(points[i]))
		lowest, highest, last := first, first, first
		for i++; i < len(points); i++ {
			next := p.place(points[i].X, y(points[i]))
			if next.X-first.X >= pixel {
				break
			}
			if last = next; next.Y < lowest.Y {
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

// crowded reports whether the marks are so many, or the lines so long, that as shapes they would make slow, large files.
func (p *Page) crowded() bool {
	shapes, corners, climb := len(p.Cells)+len(p.Series), 0, vg.Length(0)
	if p.Kind != Line {
		shapes += p.points()
	}
	for _, l := range p.lines {
		for _, points := range [][]vg.Point{l.middle, l.low, l.high} {
			corners += len(points)
			for i := 1; i < len(points); i++ {
				climb += min(vg.Length(math.Abs(float64(points[i].Y-points[i-1].Y))), p.area.Size().Y)
			}
		}
	}
	return shapes > 3000 || corners > 20_000 || climb > 150*p.area.Size().Y
}

func (c *Chart) points() (count int) {
	for _, series := range c.Series {
		count += len(series.Points)
	}
	return count
}

// paint draws the grid and the data. It stops early if ctx ends.
func (p *Page) paint(ctx context.Context, to painter) {
	if p.Kind == Heatmap {
		p.paintCells(to)
		return
	}
	p.paintGrid(to)
	for s, l := range p.lines {
		if l.low != nil {
			to.band(l.low, l.high, translucent(p.colour(s), bandOpacity))
		}
	}
	look := p.look()
	for s := 0; s < len(p.Series) && ctx.Err() == nil; s++ {
		points, colour := p.Series[s].Points, p.colour(s)
		switch p.Kind {
		case Bar:
			p.paintBars(to, s)
			continue
		case Line:
			to.line(p.lines[s].middle, look.width, opaque(colour))
			if len(points) == 1 {
				p.paintErrorBar(to, points[0], dotRadius, colour)
			} else if !look.dotted {
				continue
			}
		}
		for _, point := range points {
			to.dot(p.place(point.X, point.Y), look.radius, look.shape(s), translucent(colour, look.opacity))
		}
	}
}

// look is how heavy the marks are: lighter as they grow in number.
type look struct {
	width, radius  vg.Length
	opacity        float64
	dotted, shaped bool
}

func (c *Chart) look() look {
	l := look{width: lineWidth, radius: dotRadius, opacity: 1, dotted: true, shaped: !c.graded()}
	if c.Kind == Line {
		l.dotted = len(c.Series) <= 16 && !slices.ContainsFunc(c.Series, func(s Series) bool { return len(s.Points) > mostDots })
		if len(c.Series) > MostBands || c.points() > 1000*len(c.Series) {
			l.width /= 2
		}
	} else if count := c.points(); count > 100 {
		lightness := math.Pow(100/float64(count), 0.2)
		l.radius, l.opacity = max(0.6, dotRadius*vg.Length(lightness)), min(0.7, max(0.2, 1.5*lightness))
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

func (p *Page) paintGrid(to painter) {
	const half = pixel / 2
	size := p.area.Size()
	for _, tick := range p.yTicks {
		if y := p.area.Min.Y + size.Y*vg.Length(tick.Value); !tick.IsMinor() {
			to.box(rectangle(p.area.Min.X, y-half, p.area.Max.X, y+half), opaque(gridColour))
		}
	}
	for _, tick := range p.xTicks {
		if x := p.area.Min.X + size.X*vg.Length(tick.Value); !tick.IsMinor() && p.Kind != Bar {
			to.box(rectangle(x-half, p.area.Min.Y, x+half, p.area.Max.Y), opaque(gridColour))
		}
	}
}

// paintBars draws one series's bars, each in its own part of a category's place.
func (p *Page) paintBars(to painter, s int) {
	const filled = 0.8
	width := filled / float64(len(p.Series))
	for _, point := range p.Series[s].Points {
		point.X += (float64(s)+0.5)*width - filled/2
		foot, head := p.place(point.X-0.47*width, 0), p.place(point.X+0.47*width, point.Y)
		to.box(rectangle(foot.X, foot.Y, head.X, head.Y), opaque(p.colour(s)))
		p.paintErrorBar(to, point, min(3, (head.X-foot.X)/4), inkColour)
	}
}

func (p *Page) paintErrorBar(to painter, point Point, reach vg.Length, colour color.RGBA) {
	if !point.spread() {
		return
	}
	half := min(0.4, reach/2)
	low, high := p.place(point.X, point.Low), p.place(point.X, point.High)
	to.box(rectangle(low.X-half, low.Y, high.X+half, high.Y), opaque(colour))
	for _, end := range []vg.Point{low, high} {
		to.box(rectangle(end.X-reach, end.Y-half, end.X+reach, end.Y+half), opaque(colour))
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
