package vector

import (
	"image"
	"slices"

	"gonum.org/v1/plot/vg"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/draw"
)

// pixel is the length of one of a sheet's pixels.
const pixel = vg.Inch / 96

// Figure draws a sheet in all three forms. In SVG and PDF its text is text, and a tile that has strokes is those
// strokes.
func Figure(sheet draw.Sheet) (*stages.Figure, error) {
	picture, err := sheet.Picture("")
	if err != nil {
		return nil, err
	}
	p := newPage(sheet.Arrange())
	size := vg.Point{X: vg.Length(p.Size.X) * pixel, Y: vg.Length(p.Size.Y) * pixel}
	picture.SVG, err = SVG(size, p.paint)
	if err != nil {
		return nil, err
	}
	picture.PDF, err = PDF(size, p.paint)
	return stages.NewFigure(picture), err
}

type page struct {
	draw.Page
	pixels *image.RGBA // the tiles without strokes, as one picture of the whole page; nil if there are none
}

func newPage(arranged draw.Page) page {
	p := page{Page: arranged}
	plain := slices.DeleteFunc(slices.Clone(p.Tiles), func(tile draw.PlacedTile) bool { return tile.Strokes != nil })
	if len(plain) > 0 {
		p.pixels = draw.Page{Size: p.Size, Tiles: plain}.Render()
	}
	return p
}

// at turns a place on the sheet, which counts downwards, into one on a canvas.
func (p page) at(x, y float64) vg.Point {
	return vg.Point{X: vg.Length(x) * pixel, Y: vg.Length(float64(p.Size.Y)-y) * pixel}
}

// grown returns a rectangle of the sheet, with so many pixels more on each side.
func (p page) grown(r image.Rectangle, by float64) vg.Rectangle {
	return vg.Rectangle{
		Min: p.at(float64(r.Min.X)-by, float64(r.Max.Y)+by),
		Max: p.at(float64(r.Max.X)+by, float64(r.Min.Y)-by),
	}
}

func (p page) paint(c vg.Canvas) {
	if p.pixels != nil {
		c.DrawImage(p.grown(p.pixels.Rect, 0), p.pixels)
	}
	for _, tile := range p.Tiles {
		if tile.Strokes == nil {
			continue
		}
		p.paintStrokes(c, tile)
		c.SetColor(draw.FrameColour)
		c.SetLineWidth(pixel)
		c.Stroke(p.grown(tile.Inside, 0.5).Path())
	}
	c.SetColor(draw.Black)
	for _, line := range p.Lines {
		face := Fonts().Lookup(Sans, vg.Length(line.Size)*pixel)
		c.FillString(face, p.at(float64(line.Origin.X), float64(line.Origin.Y)), Printable(line.Text))
	}
}

func (p page) paintStrokes(c vg.Canvas, tile draw.PlacedTile) {
	_, width := tile.Size()
	scale := float64(tile.Inside.Dx()) / float64(width)
	at := func(point draw.Point) vg.Point {
		return p.at(float64(tile.Inside.Min.X)+scale*point.X, float64(tile.Inside.Min.Y)+scale*point.Y)
	}
	for _, stroke := range tile.Strokes {
		var path vg.Path
		path.Move(at(stroke.From))
		path.Line(at(stroke.To))
		c.SetColor(stroke.Colour)
		c.SetLineWidth(vg.Length(scale*stroke.Width) * pixel)
		c.Stroke(path)
	}
}
