package activebasis

import (
	"bytes"
	"math"
	"testing"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/stagetest"
)

func TestStrokesLieOnTheirBars(t *testing.T) {
	m := model{Mode: correlation, Settings: usual, Height: 30, Width: 40}
	for k := range m.Orientations {
		bars := []bar{{place{12, 20, k}, 2}}
		pixels, stroke := m.drawBars(newGabors(usual), bars), m.strokes(bars)[0]
		for _, share := range []float64{0.1, 0.5, 0.9} {
			x := math.Floor(stroke.From.X + share*(stroke.To.X-stroke.From.X))
			y := math.Floor(stroke.From.Y + share*(stroke.To.Y-stroke.From.Y))
			if pixels[int(y)*m.Width+int(x)] != stroke.Colour.R {
				t.Errorf("orientation %d: the stroke passes through %v, %v, which its bar does not", k, y, x)
			}
		}
	}
}

func TestSketchesAreVectorsThatRepeat(t *testing.T) {
	images := digits(t, 6)
	in := usualSketches(stagetest.Run(t, localTemplates, usualLocal(images)).Templates, images)
	first, again := stagetest.Run(t, sketches, in), stagetest.Run(t, sketches, in)
	same(t, "the figures", []*stages.Figure{again.ByScore, again.Neighbors},
		[]*stages.Figure{first.ByScore, first.Neighbors})
	templates := first.ByScore.Pictures[0]
	same(t, "pictures in the SVG", bytes.Count(templates.SVG, []byte("<image")), 0)
	same(t, "pictures in the PDF", bytes.Count(templates.PDF, []byte("/Subtype /Image")), 0)
	same(t, "the paper, and each template's frame and strokes", bytes.Count(templates.SVG, []byte("<path")),
		1+6*(1+usual.Elements))
	same(t, "pictures beside the neighbours' sketches", bytes.Count(first.Neighbors.Pictures[0].SVG, []byte("<image")),
		1)
}
