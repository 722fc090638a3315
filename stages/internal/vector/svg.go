package vector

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

// SVG draws a page as shapes and text.
func SVG(size vg.Point, paint func(vg.Canvas)) ([]byte, error) {
	canvas := vgsvg.New(size.X, size.Y)
	canvas.SetColor(draw.White)
	canvas.Fill(vg.Rectangle{Max: size}.Path())
	paint(canvas)
	var file bytes.Buffer
	_, err := canvas.WriteTo(&file)
	return []byte(svgRepairs.Replace(file.String())), err
}
