package chart

import (
	"math"
	"strconv"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	vgdraw "gonum.org/v1/plot/vg/draw"

	"github.com/xp/xp/stages/draw"
)

// colourBar is a heatmap's legend.
type colourBar struct {
	ticks []plot.Tick
	width vg.Length
}

const barThickness = vg.Length(10)

func (p *Page) newColourBar() colourBar {
	ticks := p.value.ticks(ruler{length: 0.7 * p.frame.Size().Y})
	return colourBar{ticks, legendGap + barThickness + tickLength + 2 + widestLabel(ticks) + 4 + axisSize}
}

func (p *Page) drawColourBar(c vgdraw.Canvas) {
	const steps = 96
	left := p.frame.Max.X + legendGap
	right := left + barThickness
	for i := range steps {
		// Each step runs on under the next, so that no seam shows.
		c.SetColor(gradient((float64(i) + 0.5) / steps))
		c.Fill(rectangle(left, c.Y(float64(i)/steps), right, c.Y(min(1, float64(i+2)/steps))).Path())
	}
	for _, tick := range p.bar.ticks {
		if y := c.Y(tick.Value); !tick.IsMinor() {
			c.StrokeLine2(axisLine, right, y, right+tickLength, y)
			writeCentred(c, style(tickSize), vg.Point{X: right + tickLength + 2, Y: y}, tick.Label)
		}
	}
	title := style(axisSize)
	title.Rotation = math.Pi / 2
	title.XAlign = vgdraw.XCenter
	at := vg.Point{X: p.size.X - pageMargin - 2, Y: c.Center().Y}
	c.FillText(title, at, shorten(p.Value.Title, axisSize, c.Size().Y))
}

func (p *panel) cellSize() vg.Point {
	size := p.area.Size()
	return vg.Point{X: size.X / vg.Length(len(p.x.Categories)), Y: size.Y / vg.Length(len(p.y.Categories))}
}

func (p *panel) paintCells(to painter) {
	half := p.cellSize().Scale(0.5)
	if min(half.X, half.Y) > 2 {
		half = half.Sub(vg.Point{X: 0.25, Y: 0.25}) // an even gap looks better than the seams that viewers draw
	}
	for _, cell := range p.Cells {
		colour := noValueColour
		if finite(cell.Value) {
			colour = gradient(p.page.value.at(cell.Value))
		}
		centre := p.place(float64(cell.X), float64(cell.Y))
		to.box(vg.Rectangle{Min: centre.Sub(half), Max: centre.Add(half)}, opaque(colour))
	}
}

// writeCells writes each cell's value in it, if all have room.
func (p *panel) writeCells(c vgdraw.Canvas) {
	const smallest = 5.5
	room := p.cellSize().Scale(0.85)
	size := min(tickSize, room.Y)
	if len(p.Cells) == 0 || size < smallest || room.X < smallest {
		return
	}
	labels := make([]string, len(p.Cells))
	for i, cell := range p.Cells {
		labels[i] = p.page.formatCell(cell.Value)
		size = min(size, tickSize*room.X/style(tickSize).Width(labels[i]))
	}
	if size < smallest {
		return
	}
	for i, cell := range p.Cells {
		label := style(size)
		label.XAlign = vgdraw.XCenter
		if finite(cell.Value) && p.page.value.at(cell.Value) < 0.55 {
			label.Color = draw.White
		}
		writeCentred(c, label, p.place(float64(cell.X), float64(cell.Y)), labels[i])
	}
}

// formatCell writes a value with three digits, or with more if it takes them to tell the cells apart.
func (p *Page) formatCell(value float64) string {
	if !finite(value) {
		return strconv.FormatFloat(value, 'f', 0, 64)
	}
	if size := math.Abs(value); size < 1e7 && (p.Value.Whole || size >= 1000) {
		return fixed(value, 0, size >= 1e4)
	}
	digits := 3
	if span := p.value.high - p.value.low; !p.Value.Log && math.Abs(value) > span {
		digits = min(6, 3+int(math.Log10(math.Abs(value)/span)))
	}
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(value, 'e', digits-1, 64), 64) // out of range, it is infinite
	return formatEach([]float64{rounded})[0]
}
