package activebasis

import (
	"cmp"
	"math"
	"slices"

	"github.com/xp/xp/stages/draw"
)

// halfThickness is how far a drawn stroke reaches from its axis, in units of the scale.
const halfThickness = 1.5

// bar is a stroke to draw, with the feature that sets its shade.
type bar struct {
	place
	feature float64
}

// bars returns a template's elements where they were learned.
func (t template) bars() []bar {
	bars := make([]bar, len(t.Elements))
	for i, e := range t.Elements {
		bars[i] = bar{e.place, e.Mean}
	}
	return bars
}

// deformedBars returns a template's elements where they fit map i best, once the template has moved as the match says.
func (f *features) deformedBars(t template, i int, m match) (bars []bar) {
	for _, e := range t.Elements {
		if from := (place{e.Y + m.DY, e.X + m.DX, e.K}); f.reachable.holds(from.Y, from.X) {
			to, value := f.moves[e.K].best(f.of(i), f.layout, from)
			bars = append(bars, bar{to, f.feature(value)})
		}
	}
	return bars
}

// strength returns how dark a bar is, before the strongest is made black.
func (m model) strength(b bar) float64 {
	if m.Mode == likelihood {
		return math.Sqrt(b.feature)
	}
	return b.feature
}

// strokes returns what drawBars draws, as lines. The darkest come last, and so lie on top.
func (m model) strokes(bars []bar) []draw.Stroke {
	bars = slices.DeleteFunc(slices.Clone(bars), func(b bar) bool { return b.feature == 0 })
	slices.SortStableFunc(bars, func(a, b bar) int { return cmp.Compare(a.feature, b.feature) })
	strokes := make([]draw.Stroke, len(bars))
	for i, b := range bars {
		sin, cos := math.Sincos(math.Pi * float64(b.K) / float64(m.Orientations))
		right, up := float64(m.radius())*cos, float64(m.radius())*sin
		x, y := float64(b.X)+0.5, float64(b.Y)+0.5
		strokes[i] = draw.Stroke{
			From:   draw.Point{X: x - right, Y: y + up},
			To:     draw.Point{X: x + right, Y: y - up},
			Width:  2 * halfThickness * m.Scale,
			Colour: draw.Shade(1 - m.strength(b)/m.strength(bars[len(bars)-1])),
		}
	}
	return strokes
}

// drawBars returns the pixels of a sketch on white, in which the strongest bar is black.
func (m model) drawBars(gabors []gabor, bars []bar) []uint8 {
	ink, h := make([]float64, m.Height*m.Width), m.radius()
	for _, b := range bars {
		g := gabors[b.K]
		strength := m.strength(b)
		for y := max(b.Y-h, 0); y <= min(b.Y+h, m.Height-1); y++ {
			for x := max(b.X-h, 0); x <= min(b.X+h, m.Width-1); x++ {
				if g.across[g.tap(y-b.Y, x-b.X)] < halfThickness {
					ink[y*m.Width+x] = max(ink[y*m.Width+x], strength)
				}
			}
		}
	}
	pixels, strongest := make([]uint8, len(ink)), max(slices.Max(ink), math.SmallestNonzeroFloat64)
	for i, strength := range ink {
		pixels[i] = uint8(math.Round(255 * (1 - strength/strongest)))
	}
	return pixels
}
