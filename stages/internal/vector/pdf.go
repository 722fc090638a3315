package vector

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"math"
	"slices"
	"strconv"
	"time"

	"codeberg.org/go-fonts/liberation/liberationsansregular"
	"codeberg.org/go-pdf/fpdf"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"

	"github.com/xp/xp/stages/draw"
)

// PDF draws a page as shapes and text, with the characters that it uses embedded.
func PDF(size vg.Point, paint func(vg.Canvas)) ([]byte, error) {
	paper := fpdf.SizeType{Wd: size.X.Points(), Ht: size.Y.Points()}
	file := fpdf.NewCustom(&fpdf.InitType{UnitStr: "pt", Size: paper})
	epoch := time.Unix(0, 0).UTC()
	file.SetCreationDate(epoch)
	file.SetModificationDate(epoch)
	file.SetCatalogSort(true)
	file.AddUTF8FontFromBytes("LiberationSans", "", slices.Clone(liberationsansregular.TTF)) // fpdf writes into it
	file.AddPage()
	file.SetFont("LiberationSans", "", 9.5) // each line sets its own size
	file.SetLineCapStyle("butt")
	file.SetLineJoinStyle("round")
	paint(&pdfCanvas{file: file, height: size.Y, alpha: 255})
	var out bytes.Buffer
	err := file.Output(&out)
	return out.Bytes(), err
}

// pdfCanvas stands in for gonum's vgpdf, which writes only Windows-1252 text, embeds the whole font and
// stamps the time. PDF's own coordinates are the same as vg's; fpdf's run downwards.
type pdfCanvas struct {
	file   *fpdf.Fpdf
	height vg.Length
	alpha  uint8
	saved  []uint8
	buffer []byte
}

// write adds an operator to the page, after its operands.
func (c *pdfCanvas) write(operator string, operands ...float64) {
	c.buffer = c.buffer[:0]
	for _, operand := range operands {
		rounded := math.Round(operand*1e4)/1e4 + 0 // adding 0 turns −0 into 0
		c.buffer = strconv.AppendFloat(c.buffer, rounded, 'f', -1, 64)
		c.buffer = append(c.buffer, ' ')
	}
	c.file.RawWriteStr(string(append(c.buffer, operator...)))
}

func (c *pdfCanvas) writePoints(operator string, points ...vg.Point) {
	operands := make([]float64, 0, 6)
	for _, point := range points {
		operands = append(operands, math.Round(point.X.Points()*100)/100, math.Round(point.Y.Points()*100)/100)
	}
	c.write(operator, operands...)
}

func (c *pdfCanvas) SetLineWidth(width vg.Length)       { c.write("w", width.Points()) }
func (c *pdfCanvas) SetLineDash([]vg.Length, vg.Length) {} // nothing has dashes
func (c *pdfCanvas) Translate(by vg.Point)              { c.write("cm", 1, 0, 0, 1, by.X.Points(), by.Y.Points()) }
func (c *pdfCanvas) Scale(x, y float64)                 { c.write("cm", x, 0, 0, y, 0, 0) }

func (c *pdfCanvas) Rotate(angle float64) {
	sin, cos := math.Sincos(angle)
	c.write("cm", cos, sin, -sin, cos, 0, 0)
}

func (c *pdfCanvas) SetColor(colour color.Color) {
	plain := color.NRGBAModel.Convert(colour).(color.NRGBA)
	for _, operator := range []string{"rg", "RG"} {
		c.write(operator, float64(plain.R)/255, float64(plain.G)/255, float64(plain.B)/255)
	}
	if plain.A != c.alpha {
		c.alpha = plain.A
		c.file.SetAlpha(float64(plain.A)/255, "Normal")
	}
}

func (c *pdfCanvas) Push() {
	c.saved = append(c.saved, c.alpha)
	c.write("q")
}

func (c *pdfCanvas) Pop() {
	last := len(c.saved) - 1
	c.alpha = c.saved[last]
	c.saved = c.saved[:last]
	c.write("Q")
}

func (c *pdfCanvas) Stroke(path vg.Path) { c.trace(path, "S") }
func (c *pdfCanvas) Fill(path vg.Path)   { c.trace(path, "f") }

func (c *pdfCanvas) trace(path vg.Path, finish string) {
	for _, part := range path {
		switch part.Type {
		case vg.MoveComp:
			c.writePoints("m", part.Pos)
		case vg.LineComp:
			c.writePoints("l", part.Pos)
		case vg.ArcComp:
			c.arc(part)
		case vg.CloseComp:
			c.write("h")
		default:
			c.file.SetError(fmt.Errorf("a drawing's path has a part of kind %d", part.Type))
		}
	}
	c.write(finish)
}

// arc draws an arc, from the current point, as four Bézier curves.
func (c *pdfCanvas) arc(part vg.PathComp) {
	step := part.Angle / 4
	pull := vg.Length(4.0 / 3 * math.Tan(step/4))
	at := func(quarter int) (point, tangent vg.Point) {
		sin, cos := math.Sincos(part.Start + float64(quarter)*step)
		spoke := vg.Point{X: vg.Length(cos), Y: vg.Length(sin)}.Scale(part.Radius)
		return part.Pos.Add(spoke), vg.Point{X: -spoke.Y, Y: spoke.X}.Scale(pull)
	}
	for quarter := range 4 {
		from, leaving := at(quarter)
		to, arriving := at(quarter + 1)
		c.writePoints("c", from.Add(leaving), to.Sub(arriving), to)
	}
}

func (c *pdfCanvas) FillString(face font.Face, at vg.Point, line string) {
	c.file.SetFontSize(face.Font.Size.Points())
	c.file.Text(at.X.Points(), (c.height - at.Y).Points(), Boxed(line))
}

// DrawImage draws the page's one picture. fpdf would write several in an order that varies.
func (c *pdfCanvas) DrawImage(r vg.Rectangle, picture image.Image) {
	options := fpdf.ImageOptions{ImageType: "png"}
	c.file.RegisterImageOptionsReader("marks", options, bytes.NewReader(draw.EncodePNG(picture.(*image.RGBA))))
	left := r.Min.X.Points()
	top := (c.height - r.Max.Y).Points()
	c.file.ImageOptions("marks", left, top, r.Size().X.Points(), r.Size().Y.Points(), false, options, 0, "")
}
