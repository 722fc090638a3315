package chart

import (
	"errors"
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	vgdraw "gonum.org/v1/plot/vg/draw"
)

const (
	panelGap      = vg.Length(10)
	panelTitleGap = vg.Length(3)
	axisTitleRoom = axisSize + 5
	smallestPanel = vg.Length(24)
)

// ErrNoRoom means that the page is too small for its panels.
var ErrNoRoom = errors.New("the panels have no room")

func (c *Chart) faceted() bool { return len(c.Panels) > 1 || c.Panels[0].Title != "" }

// gutters is the room that tick labels take on each side of a panel's area.
type gutters struct{ left, right, bottom, top vg.Length }

func (p *panel) gutters() gutters {
	return gutters{
		left:   p.area.Min.X - p.frame.Min.X,
		right:  p.frame.Max.X - p.area.Max.X,
		bottom: p.area.Min.Y - p.frame.Min.Y,
		top:    p.frame.Max.Y - p.area.Max.Y,
	}
}

func (g gutters) around(area vg.Rectangle) vg.Rectangle {
	return rectangle(area.Min.X-g.left, area.Min.Y-g.bottom, area.Max.X+g.right, area.Max.Y+g.top)
}

// grid gives panels areas of one size, row by row from the top.
type grid struct {
	corner     vg.Point // the top left of the first area
	size, step vg.Point
	columns    int
}

func (g grid) area(i int) vg.Rectangle {
	left := g.corner.X + vg.Length(i%g.columns)*g.step.X
	top := g.corner.Y - vg.Length(i/g.columns)*g.step.Y
	return rectangle(left, top-g.size.Y, left+g.size.X, top)
}

// newGrid shares out the page's frame. Between panels there is room for tick labels only if each has its own y axis.
func (p *Page) newGrid(labels gutters) grid {
	columns := vg.Length(p.Columns)
	rows := vg.Length((len(p.panels) + p.Columns - 1) / p.Columns)
	gap := vg.Point{X: panelGap + labels.right, Y: panelGap + p.panelTitleRoom}
	if p.FreeY {
		gap.X += labels.left
	}
	g := grid{columns: p.Columns}
	g.corner = vg.Point{X: p.frame.Min.X + axisTitleRoom + labels.left, Y: p.frame.Max.Y - p.panelTitleRoom}
	width := p.frame.Max.X - labels.right - g.corner.X
	height := g.corner.Y - (p.frame.Min.Y + axisTitleRoom + labels.bottom)
	g.size = vg.Point{X: (width - (columns-1)*gap.X) / columns, Y: (height - (rows-1)*gap.Y) / rows}
	g.step = g.size.Add(gap)
	return g
}

// layOutGrid places several panels. Ticks depend on the panels' size, which depends on the ticks' labels,
// so it starts from a guess at the labels' room and then uses what they took.
func (p *Page) layOutGrid() error {
	labels := gutters{left: 3 * tickSize, bottom: 2 * tickSize}
	g := p.newGrid(labels)
	for range 2 {
		if min(g.size.X, g.size.Y) < smallestPanel {
			return ErrNoRoom
		}
		labels = p.chooseTicks(g.size)
		p.wrapPanelTitles(g.size.X + panelGap/2)
		g = p.newGrid(labels)
	}
	if min(g.size.X, g.size.Y) < smallestPanel {
		return ErrNoRoom
	}
	for i, panel := range p.panels {
		panel.bareX = i+p.Columns < len(p.panels)
		panel.bareY = i%p.Columns > 0 && !p.FreeY
		panel.fitAxes(g.area(i))
	}
	lastColumn := g.area(min(p.Columns, len(p.panels)) - 1)
	lastRow := g.area(len(p.panels) - 1)
	p.area = rectangle(g.corner.X, lastRow.Min.Y, lastColumn.Max.X, g.corner.Y)
	return nil
}

func (p *Page) wrapPanelTitles(width vg.Length) {
	p.panelTitleRoom = 0
	for _, panel := range p.panels {
		panel.title = wrap(panel.Title, tickSize, width)
		p.panelTitleRoom = max(p.panelTitleRoom, style(tickSize).Height(panel.title)+panelTitleGap)
	}
}

// chooseTicks gives the panels ticks for areas of a size, and returns the most room that their labels take.
func (p *Page) chooseTicks(size vg.Point) gutters {
	var most gutters
	first := p.panels[0]
	for _, panel := range p.panels {
		panel.axes = newAxes("", "")
		panel.frame = vg.Rectangle{Max: size}
		panel.area = panel.frame
		if panel == first {
			panel.slanted = false
			panel.chooseX(0.3 * p.frame.Size().Y)
		}
		panel.x = first.x
		panel.xTicks = first.xTicks
		panel.slanted = first.slanted
		panel.chooseY(size.Y, 0.2*p.frame.Size().X)

		panel.fitAxes(vg.Rectangle{Max: size})
		own := panel.gutters()
		most.left = max(most.left, own.left)
		most.right = max(most.right, own.right)
		most.bottom = max(most.bottom, own.bottom)
	}
	if first.slanted {
		reach := style(tickSize).Width(first.xTicks[0].Label)/math.Sqrt2 - size.X*vg.Length(first.xTicks[0].Value)
		most.left = max(most.left, reach-axisTitleRoom)
	}
	return most
}

// fitAxes finds the frame in which gonum's axes leave just the given area. How far a label overhangs depends
// on the area, so each round comes closer.
func (p *panel) fitAxes(area vg.Rectangle) {
	const roomy = 200
	p.frame = gutters{left: roomy, bottom: roomy}.around(area)
	for range 4 {
		p.measure()
		p.frame = p.gutters().around(area)
	}
	p.area = area
}

// unlabelled returns the main ticks without their labels.
func unlabelled(ticks []plot.Tick) []plot.Tick {
	ticks = slices.DeleteFunc(slices.Clone(ticks), plot.Tick.IsMinor)
	for i := range ticks {
		ticks[i].Label = ""
	}
	return ticks
}

// writeGridTitles writes each panel's title, and each axis's once for all panels.
func (p *Page) writeGridTitles(c vgdraw.Canvas) {
	centred := style(tickSize)
	centred.XAlign = vgdraw.XCenter
	for _, panel := range p.panels {
		c.FillText(centred, vg.Point{X: panel.across(0.5), Y: panel.area.Max.Y + panelTitleGap}, panel.title)
	}
	name := style(axisSize)
	name.XAlign = vgdraw.XCenter
	c.FillText(name, vg.Point{X: c.Center().X, Y: p.frame.Min.Y}, shorten(p.X.Title, axisSize, c.Size().X))
	name.Rotation = math.Pi / 2
	name.YAlign = vgdraw.YTop
	c.FillText(name, vg.Point{X: p.frame.Min.X, Y: c.Center().Y}, shorten(p.Y.Title, axisSize, c.Size().Y))
}
