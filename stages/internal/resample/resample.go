// Package resample scales images by bilinear interpolation, without rounding. On each axis, position p of N reads
// position (p + ½)·N₀/N − ½ of the N₀ inputs, clamped to their ends.
package resample

import (
	"math"

	"github.com/xp/xp/stages"
)

// Scaler resizes images of one size to another, on one thread.
type Scaler[P stages.Pixel] struct {
	fromWidth, width int
	top, left        int // the margins that padding leaves
	rows, columns    []blend
	upper, lower     []float64 // two rows of the source, scaled across
}

// blend says where an output position reads: this far from one input towards the next.
type blend struct {
	first, second int
	fraction      float64
}

// NewScaler takes a fit of "stretch", "pad" or "crop". The last two keep the proportions, and centre the image.
func NewScaler[P stages.Pixel](fromHeight, fromWidth, height, width int, fit string) *Scaler[P] {
	scaledHeight, scaledWidth := height, width
	if fit != "stretch" {
		down, across := float64(height)/float64(fromHeight), float64(width)/float64(fromWidth)
		factor := max(down, across)
		if fit == "pad" {
			factor = min(down, across)
		}
		scaledHeight = max(1, int(math.Round(factor*float64(fromHeight))))
		scaledWidth = max(1, int(math.Round(factor*float64(fromWidth))))
	}
	s := &Scaler[P]{fromWidth: fromWidth, width: width}
	s.rows, s.top = blends(fromHeight, scaledHeight, height)
	s.columns, s.left = blends(fromWidth, scaledWidth, width)
	s.upper, s.lower = make([]float64, len(s.columns)), make([]float64, len(s.columns))
	return s
}

// blends scales an axis from one length to another, and returns the part that shows when that is centred in a frame.
func blends(from, scaled, frame int) (visible []blend, margin int) {
	hidden := max(0, scaled-frame) / 2
	visible = make([]blend, min(scaled, frame))
	for p := range visible {
		position := min(max((float64(p+hidden)+0.5)*float64(from)/float64(scaled)-0.5, 0), float64(from-1))
		first := int(position)
		visible[p] = blend{first, min(first+1, from-1), position - float64(first)}
	}
	return visible, max(0, frame-scaled) / 2
}

// Scale writes one image into dst, and leaves its margins as they are.
func (s *Scaler[P]) Scale(dst []float64, src []P) {
	upperRow, lowerRow := -1, -1
	for y, row := range s.rows {
		if row.first != upperRow {
			if row.first == lowerRow {
				s.upper, s.lower, lowerRow = s.lower, s.upper, -1
			} else {
				s.scaleRow(s.upper, src[row.first*s.fromWidth:])
			}
			upperRow = row.first
		}
		if row.second != lowerRow {
			lowerRow = row.second
			s.scaleRow(s.lower, src[lowerRow*s.fromWidth:])
		}
		line, lower := dst[(s.top+y)*s.width+s.left:][:len(s.upper)], s.lower[:len(s.upper)]
		for x, upper := range s.upper {
			line[x] = between(upper, lower[x], row.fraction)
		}
	}
}

func (s *Scaler[P]) scaleRow(dst []float64, src []P) {
	for x, column := range s.columns {
		dst[x] = between(float64(src[column.first]), float64(src[column.second]), column.fraction)
	}
}

// between leaves a flat area exactly flat. The conversion forbids a fused multiply-add, so every processor rounds alike.
func between(a, b, fraction float64) float64 { return a + float64((b-a)*fraction) }
