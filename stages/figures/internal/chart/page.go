package chart

import (
	"context"
	"image"
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	vgdraw "gonum.org/v1/plot/vg/draw"
)

// Page is a chart that is laid out, and can be drawn in several forms at once.
type Page struct {
	*Chart
	size        vg.Point
	x, y, value scale
	xTicks      []plot.Tick
	yTicks      []plot.Tick

	axes    *plot.Plot
	frame   vg.Rectangle // the axes, with their labels
	area    vg.Rectangle // the data
	title   string
	legend  legend
	bar     colourBar
	lines   []polyline
	picture *image.RGBA // of the area, if it has too many marks to draw one by one
}

const pageMargin = vg.Length(7)

// LayOut decides where everything goes.
func (c *Chart) LayOut(ctx context.Context) (*Page, error) {
	p := &Page{Chart: c, size: vg.Point{X: vg.Length(c.Width) * vg.Inch, Y: vg.Length(c.Height) * vg.Inch}}
	p.x, p.y, p.value = c.scales()
	p.frame = vg.Rectangle{Min: vg.Point{X: pageMargin, Y: pageMargin}, Max: p.size.Sub(vg.Point{X: pageMargin, Y: pageMargin})}
	if c.Title != "" {
		p.title = wrap(c.Title, titleSize, p.frame.Size().X)
		p.frame.Max.Y -= style(titleSize).Height(p.title) + 5
	}
	if c.Remark != "" {
		p.frame.Max.Y -= remarkSize + 2
	}
	if c.Kind == Heatmap {
		p.bar = p.newColourBar()
		p.frame.Max.X -= p.bar.width
	} else {
		p.legend = p.newLegend()
		p.frame.Max.X -= p.legend.width
	}
	p.layOutAxes()
	if c.Kind == Line {
		p.lines = p.polylines()
	}
	if p.crowded() {
		pixels := newRaster(p.area)
		p.paint(ctx, pixels)
		p.picture = pixels.picture()
	}
	return p, ctx.Err()
}

func (c *Chart) scales() (x, y, value scale) {
	across, up, shade := extent{axis: c.X}, extent{axis: c.Y}, extent{axis: c.Value}
	for _, series := range c.Series {
		for _, point := range series.Points {
			across.include(point.X)
			if c.X.Min != nil && point.X < *c.X.Min || c.X.Max != nil && point.X > *c.X.Max {
				continue
			}
			up.include(point.Y)
			up.include(point.Low)
			up.include(point.High)
		}
	}
	if c.Kind == Bar {
		up.include(0)
	}
	for _, cell := range c.Cells {
		shade.include(cell.Value)
	}
	x, y, value = across.scale(0.03, false), up.scale(0.05, c.Kind == Bar), shade.scale(0, false)
	if c.Kind == Heatmap && len(c.Cells) > 0 {
		y.low, y.high = y.high, y.low // downwards, as a table is read
	}
	return x, y, value
}

// layOutAxes chooses the ticks, whose labels take room from the area that they label: the x axis's first, as they may slant.
func (p *Page) layOutAxes() {
	p.axes = plot.New()
	p.axes.BackgroundColor = nil
	room := p.frame.Size()
	styleAxis(&p.axes.X, shorten(p.X.Title, axisSize, 0.8*room.X))
	styleAxis(&p.axes.Y, shorten(p.Y.Title, axisSize, 0.8*room.Y))
	measure := func() {
		p.axes.X.Tick.Marker, p.axes.Y.Tick.Marker = plot.ConstantTicks(p.xTicks), plot.ConstantTicks(p.yTicks)
		p.area = p.axes.DataCanvas(vgdraw.Canvas{Rectangle: p.frame}).Rectangle
	}
	chooseY := func(length vg.Length) {
		if r := (ruler{length: max(length, tickSpacing)}); len(p.Y.Categories) > 0 {
			p.yTicks = p.y.categoryTicks(r, 0.3*room.X)
		} else {
			p.yTicks = p.y.ticks(r)
		}
		measure()
	}
	chooseY(room.Y - 3*axisSize)
	p.chooseX(ruler{max(p.area.Size().X, tickSpacing), true})
	measure()
	chooseY(p.area.Size().Y)
}

func (p *Page) chooseX(r ruler) {
	if len(p.X.Categories) == 0 {
		if p.xTicks = p.x.dataTicks(r, p.fewXs()); p.xTicks == nil {
			p.xTicks = p.x.ticks(r)
		}
		return
	}
	const short = 3 * tickSize
	p.xTicks = p.x.categoryTicks(r, 0.5*r.length)
	if len(p.xTicks) == len(p.X.Categories) || widestLabel(p.xTicks) < short && len(p.X.Categories) > 16 {
		return
	}
	p.xTicks = p.x.categoryTicks(ruler{length: r.length / math.Sqrt2}, 0.45*p.frame.Size().Y)
	label := &p.axes.X.Tick.Label
	label.Rotation, label.XAlign, label.YAlign = math.Pi/4, vgdraw.XRight, vgdraw.YTop
	reach := label.Width(p.xTicks[0].Label) / math.Sqrt2
	p.frame.Min.X += max(0, reach-(p.area.Min.X-p.frame.Min.X))
}

// fewXs returns the distinct values of x in order, if they are few.
func (c *Chart) fewXs() (values []float64) {
	for _, series := range c.Series {
		for _, point := range series.Points {
			if i, known := slices.BinarySearch(values, point.X); !known {
				if values = slices.Insert(values, i, point.X); len(values) > 12 {
					return nil
				}
			}
		}
	}
	return values
}

func widestLabel(ticks []plot.Tick) (widest vg.Length) {
	for _, tick := range ticks {
		widest = max(widest, style(tickSize).Width(tick.Label))
	}
	return widest
}

var axisLine = vgdraw.LineStyle{Color: inkColour, Width: 0.6}

const tickLength = vg.Length(3.5)

// styleAxis makes an axis that runs from 0 to 1, since scales have placed everything already.
func styleAxis(axis *plot.Axis, title string) {
	axis.Min, axis.Max, axis.Padding, axis.LineStyle = 0, 1, 0, axisLine
	axis.Label.Text, axis.Label.Padding = title, 4
	axis.Tick.LineStyle, axis.Tick.Length = axisLine, tickLength
	name, number := style(axisSize), style(tickSize)
	name.XAlign, name.YAlign = axis.Label.TextStyle.XAlign, axis.Label.TextStyle.YAlign
	number.XAlign, number.YAlign = axis.Tick.Label.XAlign, axis.Tick.Label.YAlign
	axis.Label.TextStyle, axis.Tick.Label = name, number
}

// draw puts the whole page on a canvas that is white already.
func (p *Page) draw(canvas vg.Canvas) {
	c := vgdraw.Canvas{Canvas: canvas, Rectangle: p.area}
	if p.picture != nil {
		c.DrawImage(p.area, p.picture)
	} else {
		p.paint(context.Background(), pen{c})
	}
	p.axes.Draw(vgdraw.Canvas{Canvas: canvas, Rectangle: p.frame})
	if p.Kind == Heatmap {
		p.writeCells(c)
		p.drawColourBar(c)
	} else {
		p.drawLegend(c)
	}

	title := style(titleSize)
	half := title.Width(p.title) / 2
	title.XAlign, title.YAlign = vgdraw.XCenter, vgdraw.YTop
	c.FillText(title, vg.Point{X: min(max(c.Center().X, pageMargin+half), p.size.X-pageMargin-half), Y: p.size.Y - pageMargin}, p.title)
	remark := style(remarkSize)
	remark.Color, remark.XAlign = remarkColour, vgdraw.XRight
	c.FillText(remark, vg.Point{X: p.area.Max.X, Y: p.area.Max.Y + 4}, shorten(p.Remark, remarkSize, p.area.Max.X-pageMargin))
}

// place returns where a point of the data lies on the page.
func (p *Page) place(x, y float64) vg.Point {
	area := vgdraw.Canvas{Rectangle: p.area}
	return vg.Point{X: area.X(p.x.at(x)), Y: area.Y(p.y.at(y))}
}
