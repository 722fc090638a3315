package chart

import (
	"image"
	imagedraw "image/draw"
	"math"

	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/vgimg"

	"github.com/xp/xp/stages/draw"
	"github.com/xp/xp/stages/internal/vector"
)

const (
	dotsPerInch = 200
	pixel       = vg.Inch / dotsPerInch
)

func pixels(length vg.Length) int { return int(math.Round(float64(length / pixel))) }

// Memory returns about how many bytes the chart's pixels take while it is drawn.
func (c *Chart) Memory() float64 { return 20 * c.Width * c.Height * dotsPerInch * dotsPerInch }

// PNG draws the page at 200 dots an inch.
func (p *Page) PNG() ([]byte, error) {
	canvas := pixelCanvas{vgimg.NewWith(vgimg.UseWH(p.size.X, p.size.Y), vgimg.UseDPI(dotsPerInch))}
	p.draw(canvas)
	return draw.EncodePNG(canvas.Image().(*image.RGBA)), nil
}

type pixelCanvas struct{ *vgimg.Canvas }

func (c pixelCanvas) FillString(face font.Face, at vg.Point, line string) {
	c.Canvas.FillString(face, at, vector.Boxed(line))
}

// DrawImage copies a picture that has the canvas's resolution already, where vgimg would resample it.
func (c pixelCanvas) DrawImage(r vg.Rectangle, picture image.Image) {
	corner := image.Pt(pixels(r.Min.X), c.Image().Bounds().Dy()-pixels(r.Max.Y))
	imagedraw.Draw(c.Image(), picture.Bounds().Add(corner), picture, image.Point{}, imagedraw.Src)
}
