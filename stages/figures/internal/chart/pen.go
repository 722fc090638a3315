package chart

import (
	"image/color"
	"slices"

	"gonum.org/v1/plot/vg"
	vgdraw "gonum.org/v1/plot/vg/draw"
)

// pen paints marks as shapes, within its canvas's rectangle.
type pen struct{ vgdraw.Canvas }

var shapes = [...]vgdraw.GlyphDrawer{
	vgdraw.CircleGlyph{},
	corners{{X: -0.9, Y: -0.9}, {X: 0.9, Y: -0.9}, {X: 0.9, Y: 0.9}, {X: -0.9, Y: 0.9}}, // a square
	corners{{X: -1.25, Y: -0.85}, {X: 1.25, Y: -0.85}, {Y: 1.35}},                       // a triangle
	corners{{X: -1.3}, {Y: -1.3}, {X: 1.3}, {Y: 1.3}},                                   // a diamond
	corners{{X: -1.25, Y: 0.85}, {X: 1.25, Y: 0.85}, {Y: -1.35}},                        // a triangle on its tip
}

// corners is a polygon with about the area of the unit circle.
type corners []vg.Point

func (polygon corners) DrawGlyph(c *vgdraw.Canvas, look vgdraw.GlyphStyle, at vg.Point) {
	points := make([]vg.Point, len(polygon))
	for i, corner := range polygon {
		points[i] = at.Add(corner.Scale(look.Radius))
	}
	c.FillPolygon(look.Color, points)
}

func (p pen) line(points []vg.Point, width vg.Length, colour color.NRGBA) {
	if len(points) > 1 {
		p.StrokeLines(vgdraw.LineStyle{Color: colour, Width: width}, p.ClipLinesXY(points)...)
	}
}

func (p pen) band(low, high []vg.Point, colour color.NRGBA) {
	edge := slices.Concat(low, high)
	slices.Reverse(edge[len(low):])
	p.FillPolygon(colour, p.ClipPolygonXY(edge))
}

func (p pen) dot(at vg.Point, radius vg.Length, shape int, colour color.NRGBA) {
	p.DrawGlyph(vgdraw.GlyphStyle{Color: colour, Radius: radius, Shape: shapes[shape%len(shapes)]}, at)
}

func (p pen) box(r vg.Rectangle, colour color.NRGBA) {
	if r, visible := overlap(r, p.Rectangle); visible {
		p.SetColor(colour)
		p.Fill(r.Path())
	}
}
