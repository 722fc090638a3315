package chart

import (
	"bytes"
	"strings"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/vgsvg"

	"github.com/xp/xp/stages/draw"
)

// svgRepairs adds what vgsvg has no option for. Users' text cannot match, since its quotes and brackets are escaped.
var svgRepairs = strings.NewReplacer(
	`<svg `, `<svg stroke-linejoin="round" xml:space="preserve" `,
	// These fonts all have the same widths.
	`"font-family:Liberation Sans;`, `"font-family:Liberation Sans,Arial,Helvetica,sans-serif;`,
	`href="data:image/jpg;`, `href="data:image/png;`,
)

// SVG draws the page as shapes and text.
func (p *Page) SVG() ([]byte, error) {
	canvas := vgsvg.New(p.size.X, p.size.Y)
	canvas.SetColor(draw.White)
	canvas.Fill(vg.Rectangle{Max: p.size}.Path())
	p.draw(canvas)
	var file bytes.Buffer
	_, err := canvas.WriteTo(&file)
	return []byte(svgRepairs.Replace(file.String())), err
}
