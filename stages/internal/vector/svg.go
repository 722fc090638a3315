package vector

import (
	"bytes"
	"fmt"
	"strings"

	"gonum.org/v1/plot/font"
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
	measured := &measuringCanvas{Canvas: canvas}
	paint(measured)
	var file bytes.Buffer
	_, err := canvas.WriteTo(&file)
	return []byte(svgRepairs.Replace(measured.pinWidths(file.String()))), err
}

// measuringCanvas notes the width of each line of text that is drawn on it.
type measuringCanvas struct {
	vg.Canvas
	widths []vg.Length // 0 for a line with characters that the typeface lacks, whose width only a viewer knows
}

func (c *measuringCanvas) FillString(face font.Face, at vg.Point, line string) {
	var width vg.Length
	if Boxed(line) == line {
		width = face.Width(line)
	}
	c.widths = append(c.widths, width)
	c.Canvas.FillString(face, at, line)
}

// pinWidths makes each line keep the width that it was given room for. A viewer that lacks the fonts may use a wider
// one, and would cut the end off a legend.
func (c *measuringCanvas) pinWidths(svg string) string {
	const element = "<text "
	var pinned strings.Builder
	for _, width := range c.widths {
		before, after, _ := strings.Cut(svg, element)
		pinned.WriteString(before + element)
		if width > 0 {
			fmt.Fprintf(&pinned, `textLength="%.2f" lengthAdjust="spacingAndGlyphs" `, width.Points())
		}
		svg = after
	}
	return pinned.String() + svg
}
