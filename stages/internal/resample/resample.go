// Package resample scales images with a bilinear filter, without rounding.
//
// On each axis, position p of N is centred on (p + ½)·N₀/N − ½ of the N₀ inputs. It is their mean under a triangle
// that reaches max(1, N₀/N) inputs to each side, so that shrinking averages over what it replaces. This is Pillow's
// definition of its bilinear filter.
package resample

import (
	"math"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/internal/kernel"
	"github.com/xp/xp/stages/internal/slice"
)

// Scaler resizes images of one size to another, on one thread.
type Scaler[P stages.Pixel] struct {
	fromWidth, width int
	top, left        int // the margins that padding leaves
	rows, columns    []blend
	pairs            []pair // the columns again, unless they shrink
	losesRows        bool
	between          []float64 // rows that have been scaled on one axis
}

// blend is what one output position reads: an input, moved towards each of the following ones by its weight,
// as in [kernel.Blend].
type blend struct {
	first   int
	weights []float64
}

// pair is a blend of at most two inputs, in a form that needs no inner loop.
type pair struct {
	first, second int
	weight        float64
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
	s := &Scaler[P]{fromWidth: fromWidth, width: width, losesRows: scaledHeight < fromHeight}
	s.rows, s.top = blends(fromHeight, scaledHeight, height)
	s.columns, s.left = blends(fromWidth, scaledWidth, width)
	if scaledWidth >= fromWidth {
		for _, column := range s.columns {
			s.pairs = append(s.pairs, column.asPair())
		}
	}
	return s
}

// blends scales an axis from one length to another, and returns the part that shows when that is centred in a frame.
func blends(from, scaled, frame int) (visible []blend, margin int) {
	hidden := max(0, scaled-frame) / 2
	visible = make([]blend, min(scaled, frame))
	for p := range visible {
		centre := (float64(p+hidden)+0.5)*float64(from)/float64(scaled) - 0.5
		if scaled >= from {
			visible[p] = interpolation(centre, from)
		} else {
			visible[p] = average(centre, float64(from)/float64(scaled), from)
		}
	}
	return visible, max(0, frame-scaled) / 2
}

// interpolation reads the two inputs round centre.
func interpolation(centre float64, inputs int) blend {
	first := int(max(centre, 0))
	if centre <= 0 || first >= inputs-1 {
		return blend{first: first}
	}
	return blend{first, []float64{centre - float64(first)}}
}

// average reads the inputs that lie within reach of centre.
func average(centre, reach float64, inputs int) blend {
	// If the first input weighed nothing, rounding could carry the result beyond black or white.
	const negligible = 1e-9
	first := max(0, int(math.Ceil(centre-reach+negligible)))
	last := min(inputs-1, int(math.Floor(centre+reach-negligible)))
	weights := make([]float64, last-first+1)
	total := 0.0
	for i := range weights {
		weights[i] = reach - math.Abs(float64(first+i)-centre)
		total += weights[i]
	}
	for i := range weights {
		weights[i] /= total
	}
	return blend{first, weights[1:]}
}

func (b blend) asPair() pair {
	if len(b.weights) == 0 {
		return pair{b.first, b.first, 0}
	}
	return pair{b.first, b.first + 1, b.weights[0]}
}

// Scale writes one image into dst, and leaves its margins as they are.
func (s *Scaler[P]) Scale(dst []float64, src []P) { s.ScaleRows(dst, src, 0, len(s.rows)) }

// ScaleRows is like Scale for the rows from ≤ y < to alone, which it writes where Scale writes the first ones.
// There must be at least one.
//
// Blending rows is quick, as it takes vectors, and scaling a row across is slow. So it scales across whichever has
// fewer rows: the source or the result.
func (s *Scaler[P]) ScaleRows(dst []float64, src []P, from, to int) {
	rows := s.rows[from:to]
	width := len(s.columns)
	line := func(y int) []float64 { return dst[(s.top+y)*s.width+s.left:][:width] }
	if s.losesRows {
		s.between = slice.Resize(s.between, s.fromWidth)
		for y, row := range rows {
			kernel.Blend(s.between, src[row.first*s.fromWidth:], row.weights)
			scaleAcross(line(y), s.between, s.columns, s.pairs)
		}
		return
	}
	first := rows[0].first
	last := rows[len(rows)-1]
	count := last.first + len(last.weights) + 1 - first
	s.between = slice.Resize(s.between, count*width)
	for y := range count {
		scaleAcross(s.between[y*width:], src[(first+y)*s.fromWidth:], s.columns, s.pairs)
	}
	for y, row := range rows {
		kernel.Blend(line(y), s.between[(row.first-first)*width:], row.weights)
	}
}

// scaleAcross scales one row. It takes pairs in place of columns, if there are any.
func scaleAcross[P stages.Pixel](dst []float64, src []P, columns []blend, pairs []pair) {
	if pairs != nil {
		for x, column := range pairs {
			first := float64(src[column.first])
			dst[x] = first + pull(first, float64(src[column.second]), column.weight)
		}
		return
	}
	for x, column := range columns {
		first := float64(src[column.first])
		others := src[column.first+1:][:len(column.weights)]
		sum := first
		for i, weight := range column.weights {
			sum += pull(first, float64(others[i]), weight)
		}
		dst[x] = sum
	}
}

// pull is how far b draws a towards itself. The conversion forbids a fused multiply-add, so all processors round alike.
func pull(a, b, weight float64) float64 { return float64((b - a) * weight) }
