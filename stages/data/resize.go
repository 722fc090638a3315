package data

import (
	"context"
	"math"

	"github.com/xp/xp/stages"
)

// Resize is the stage `resize`.
var Resize = stages.Define("resize", "Scales each image, by bilinear interpolation and without rounding.", resize)

type resizeIn struct {
	Images *stages.Images `xp:"images" doc:"what to scale"`
	Height int            `xp:"height" min:"1" doc:"the rows of the result"`
	Width  int            `xp:"width" min:"1" doc:"the columns of the result"`
	Fit    string         `xp:"fit" default:"stretch" oneof:"stretch,pad,crop" doc:"stretch changes the proportions; pad keeps them and adds black margins; crop keeps them and cuts off what sticks out"`
}

func resize(ctx context.Context, w *stages.Work, in resizeIn) (imagesOut, error) {
	source := in.Images
	shape := stages.Shape{Count: source.Count, Height: in.Height, Width: in.Width, Levels: source.Levels}
	return result(transform(ctx, w, source, shape, func() func(dst, src []float64) {
		scaler := newScaler(source.Height, source.Width, in.Height, in.Width, in.Fit)
		return func(dst, src []float64) {
			for ; len(dst) > 0; dst, src = dst[shape.Size():], src[source.Size():] {
				scaler.scale(dst, src)
			}
		}
	}))
}

// scaler resizes images of one size to another, on one thread.
type scaler struct {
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

func newScaler(fromHeight, fromWidth, height, width int, fit string) *scaler {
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
	s := &scaler{fromWidth: fromWidth, width: width}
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

// scale writes one image into dst, and leaves its margins as they are.
func (s *scaler) scale(dst, src []float64) {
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

func (s *scaler) scaleRow(dst, src []float64) {
	for x, column := range s.columns {
		dst[x] = between(src[column.first], src[column.second], column.fraction)
	}
}

// between leaves a flat area exactly flat. The conversion forbids a fused multiply-add, so every processor rounds alike.
func between(a, b, fraction float64) float64 { return a + float64((b-a)*fraction) }
