package chart

import (
	"context"
	"image"
	imagedraw "image/draw"

	"gonum.org/v1/plot/vg"
	vgdraw "gonum.org/v1/plot/vg/draw"
)

// Page is a chart that is laid out, and can be drawn in several forms at once.
type Page struct {
	*Chart
	size   vg.Point
	frame  vg.Rectangle // the panels, with their axes' labels
	area   vg.Rectangle // the panels' data
	panels []*panel
	value  scale
	look   look

	title          string
	panelTitleRoom vg.Length // above each panel
	legend         legend
	bar            colourBar
	picture        *image.RGBA // of the area, if it has too many marks to draw one by one
}

const pageMargin = vg.Length(7)

// LayOut decides where everything goes.
func (c *Chart) LayOut(ctx context.Context) (*Page, error) {
	p := &Page{Chart: c, value: c.valueScale(), look: c.newLook()}
	p.size = vg.Point{X: vg.Length(c.Width) * vg.Inch, Y: vg.Length(c.Height) * vg.Inch}
	p.frame = rectangle(pageMargin, pageMargin, p.size.X-pageMargin, p.size.Y-pageMargin)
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

	p.newPanels()
	if !p.faceted() {
		p.panels[0].layOutAxes(p.frame, p.X.Title, p.Y.Title)
		p.area = p.panels[0].area
	} else if err := p.layOutGrid(); err != nil {
		return nil, err
	}
	if c.Kind == Line {
		for _, panel := range p.panels {
			panel.traceLines()
		}
	}
	if p.crowded() {
		p.picture = p.rasterize(ctx)
	}
	return p, ctx.Err()
}

func (p *Page) newPanels() {
	x := p.xScale()
	y := p.yScale(p.Panels)
	for i, content := range p.Panels {
		if p.FreeY {
			y = p.yScale(p.Panels[i : i+1])
		}
		p.panels = append(p.panels, &panel{Panel: content, page: p, x: x, y: y})
	}
}

// crowded reports whether the marks are so many, or the lines so long, that shapes would make slow, large files.
func (p *Page) crowded() bool {
	var shapes, corners int
	var climb vg.Length
	for _, panel := range p.panels {
		shapes += panel.shapes()
		for _, l := range panel.lines {
			for _, points := range l.edges() {
				corners += len(points)
				climb += climbOf(points, panel.area.Size().Y)
			}
		}
	}
	return shapes > 3000 || corners > 20_000 || climb > 150*p.area.Size().Y
}

// rasterize paints the marks of all panels as one picture.
func (p *Page) rasterize(ctx context.Context) *image.RGBA {
	whole := image.NewRGBA(image.Rect(0, 0, max(1, pixels(p.area.Size().X)), max(1, pixels(p.area.Size().Y))))
	imagedraw.Draw(whole, whole.Bounds(), image.White, image.Point{}, imagedraw.Src)
	for _, panel := range p.panels {
		marks := newRaster(panel.area)
		panel.paint(ctx, marks)
		corner := image.Pt(pixels(panel.area.Min.X-p.area.Min.X), pixels(p.area.Max.Y-panel.area.Max.Y))
		marks.copyTo(whole, corner)
	}
	return whole
}

// draw puts the whole page on a canvas that is white already.
func (p *Page) draw(canvas vg.Canvas) {
	c := vgdraw.Canvas{Canvas: canvas, Rectangle: p.area}
	if p.picture != nil {
		c.DrawImage(p.area, p.picture)
	}
	for _, panel := range p.panels {
		inside := vgdraw.Canvas{Canvas: canvas, Rectangle: panel.area}
		if p.picture == nil {
			panel.paint(context.Background(), pen{inside})
		}
		panel.axes.Draw(vgdraw.Canvas{Canvas: canvas, Rectangle: panel.frame})
		panel.writeCells(inside)
	}
	if p.Kind == Heatmap {
		p.drawColourBar(c)
	} else {
		p.drawLegend(c)
	}
	top := p.area.Max.Y
	if p.faceted() {
		p.writeGridTitles(c)
		top += p.panelTitleRoom
	}
	p.writeTitle(c)
	p.writeRemark(c, top)
}

// writeTitle centres the title over the data, as far as the page allows.
func (p *Page) writeTitle(c vgdraw.Canvas) {
	title := style(titleSize)
	title.XAlign = vgdraw.XCenter
	title.YAlign = vgdraw.YTop
	half := title.Width(p.title) / 2
	centre := min(max(c.Center().X, pageMargin+half), p.size.X-pageMargin-half)
	c.FillText(title, vg.Point{X: centre, Y: p.size.Y - pageMargin}, p.title)
}

// writeRemark ends the remark where the data ends, or further right if it needs the room.
func (p *Page) writeRemark(c vgdraw.Canvas, above vg.Length) {
	remark := style(remarkSize)
	remark.Color = remarkColour
	remark.XAlign = vgdraw.XRight
	text := shorten(p.Remark, remarkSize, p.size.X-2*pageMargin)
	end := max(p.area.Max.X, pageMargin+remark.Width(text))
	c.FillText(remark, vg.Point{X: end, Y: above + 4}, text)
}
