package activebasis

import (
	"math"
	"slices"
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

// drawBars returns the pixels of a sketch on white, in which the strongest bar is black.
func (m model) drawBars(gabors []gabor, bars []bar) []uint8 {
	ink, h := make([]float64, m.Height*m.Width), m.radius()
	for _, b := range bars {
		g, strength := gabors[b.K], b.feature
		if m.Mode == likelihood {
			strength = math.Sqrt(strength)
		}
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
