package chart

import (
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	vgdraw "gonum.org/v1/plot/vg/draw"
)

// panel is a [Panel] on a page.
type panel struct {
	Panel
	page           *Page
	x, y           scale
	xTicks, yTicks []plot.Tick
	slanted        bool // the x axis's labels
	bareX, bareY   bool // the axis has no labels, since a neighbour's serve

	title string // as it is written, on one line or two
	axes  *plot.Plot
	frame vg.Rectangle // the axes, with their labels
	area  vg.Rectangle // the data
	lines []polyline   // one for each series of a line plot
}

var axisLine = vgdraw.LineStyle{Color: inkColour, Width: 0.6}

const tickLength = vg.Length(3.5)

// layOutAxes chooses the ticks, whose labels take room from the area that they label.
// The x axis's come first, as they may slant.
func (p *panel) layOutAxes(frame vg.Rectangle, xTitle, yTitle string) {
	room := frame.Size()
	p.frame = frame
	p.axes = newAxes(shorten(xTitle, axisSize, 0.8*room.X), shorten(yTitle, axisSize, 0.8*room.Y))
	p.chooseY(room.Y-3*axisSize, 0.3*room.X)
	p.chooseX(0.45 * room.Y)
	p.chooseY(p.area.Size().Y, 0.3*room.X)
}

// measure finds the area that the ticks' labels leave.
func (p *panel) measure() {
	p.axes.X.Tick.Marker = plot.ConstantTicks(p.xTicks)
	p.axes.Y.Tick.Marker = plot.ConstantTicks(p.yTicks)
	if p.bareX {
		p.axes.X.Tick.Marker = plot.ConstantTicks(unlabelled(p.xTicks))
	}
	if p.bareY {
		p.axes.Y.Tick.Marker = plot.ConstantTicks(unlabelled(p.yTicks))
	}
	if p.slanted {
		label := &p.axes.X.Tick.Label
		label.Rotation = math.Pi / 4
		label.XAlign = vgdraw.XRight
		label.YAlign = vgdraw.YTop
	}
	p.area = p.axes.DataCanvas(vgdraw.Canvas{Rectangle: p.frame}).Rectangle
}

func (p *panel) chooseY(length, widest vg.Length) {
	r := ruler{length: max(length, tickSpacing)}
	if len(p.y.Categories) > 0 {
		p.yTicks = p.y.categoryTicks(r, widest)
	} else {
		p.yTicks = p.y.ticks(r)
	}
	p.measure()
}

func (p *panel) chooseX(longestSlanted vg.Length) {
	r := ruler{length: max(p.area.Size().X, tickSpacing), across: true}
	if len(p.x.Categories) > 0 {
		p.chooseCategories(r, longestSlanted)
	} else {
		p.chooseNumbers(r)
	}
	p.measure()
}

func (p *panel) chooseNumbers(r ruler) {
	share := 1.0
	if p.x.Aside != "" {
		share = 1 - min(0.5, float64((style(tickSize).Width(p.x.Aside)+3*labelSpace)/r.length))
	}
	p.x.asideShare = 1 - share
	r.length *= vg.Length(share)
	p.xTicks = p.x.dataTicks(r, p.page.fewXs())
	if p.xTicks == nil {
		p.xTicks = p.x.ticks(r)
	}
	if p.x.Aside == "" {
		return
	}
	for i := range p.xTicks {
		p.xTicks[i].Value *= share
	}
	p.xTicks = append(p.xTicks, plot.Tick{Value: p.x.asidePlace(), Label: p.x.Aside})
}

// chooseCategories labels every category, slanting if that takes it. Of many short labels it writes only some.
func (p *panel) chooseCategories(r ruler, longestSlanted vg.Length) {
	const short = 3 * tickSize
	count := len(p.x.Categories)
	p.xTicks = p.x.categoryTicks(r, 0.5*r.length)
	if len(p.xTicks) == count || widestLabel(p.xTicks) < short && count > 16 {
		return
	}
	p.slanted = true
	p.xTicks = p.x.categoryTicks(ruler{length: r.length / math.Sqrt2}, longestSlanted)
	reach := style(tickSize).Width(p.xTicks[0].Label) / math.Sqrt2
	p.frame.Min.X += max(0, reach-(p.area.Min.X-p.frame.Min.X))
}

// fewXs returns the distinct values of x in order, if they are few.
func (c *Chart) fewXs() []float64 {
	const few = 12
	var values []float64
	add := func(x float64) {
		if i, known := slices.BinarySearch(values, x); !known {
			values = slices.Insert(values, i, x)
		}
	}
	for series := range allSeries(c.Panels) {
		for i := 0; i < len(series.Points) && len(values) <= few; i++ {
			add(series.Points[i].X)
		}
		for i := 0; i < len(series.Crosses) && len(values) <= few; i++ {
			add(series.Crosses[i])
		}
	}
	if len(values) > few {
		return nil
	}
	return values
}

func widestLabel(ticks []plot.Tick) vg.Length {
	var widest vg.Length
	for _, tick := range ticks {
		widest = max(widest, style(tickSize).Width(tick.Label))
	}
	return widest
}

func newAxes(xTitle, yTitle string) *plot.Plot {
	axes := plot.New()
	axes.BackgroundColor = nil
	styleAxis(&axes.X, xTitle)
	styleAxis(&axes.Y, yTitle)
	return axes
}

// styleAxis makes an axis that runs from 0 to 1, since scales have placed everything already.
func styleAxis(axis *plot.Axis, title string) {
	axis.Min, axis.Max = 0, 1
	axis.Padding = 0
	axis.LineStyle = axisLine

	name := style(axisSize)
	name.XAlign, name.YAlign = axis.Label.TextStyle.XAlign, axis.Label.TextStyle.YAlign
	axis.Label.TextStyle = name
	axis.Label.Text = title
	axis.Label.Padding = 4

	number := style(tickSize)
	number.XAlign, number.YAlign = axis.Tick.Label.XAlign, axis.Tick.Label.YAlign
	axis.Tick.Label = number
	axis.Tick.LineStyle = axisLine
	axis.Tick.Length = tickLength
}

// place returns where a point of the data lies on the page.
func (p *panel) place(x, y float64) vg.Point { return vg.Point{X: p.placeX(x), Y: p.placeY(y)} }

func (p *panel) placeX(x float64) vg.Length { return p.across(p.x.at(x) * (1 - p.x.asideShare)) }
func (p *panel) placeY(y float64) vg.Length { return p.up(p.y.at(y)) }

// across and up return the place that is a share of the way through the area.
func (p *panel) across(share float64) vg.Length {
	return vg.Length(share)*p.area.Size().X + p.area.Min.X
}
func (p *panel) up(share float64) vg.Length { return vg.Length(share)*p.area.Size().Y + p.area.Min.Y }
