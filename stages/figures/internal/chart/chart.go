// Package chart draws series of points as PNG, SVG and PDF. It knows nothing of tables.
//
// A [Chart] is laid out once, as a [Page], which each form then draws. gonum/plot draws the axes, and supplies
// the canvases; the scales, ticks, legend and marks are made here.
package chart

import (
	"image/color"
	"iter"
)

// Kind is a way of drawing points.
type Kind string

const (
	Line    Kind = "line"
	Scatter Kind = "scatter"
	Bar     Kind = "bar"
	Box     Kind = "box"
	Heatmap Kind = "heatmap"
)

// Chart is what to draw. Its points are finite, and above 0 on a log axis, except for the ends of a band.
type Chart struct {
	Kind          Kind
	Title         string
	Remark        string  // in small type at the top right, such as what a band means
	Width, Height float64 // in inches
	X, Y          Axis
	Value         Axis // of a heatmap: its colours

	Labels []string // of the series, each of which has one colour in all panels
	Graded bool     // the series stand in the order of one number, so that many can be told apart by a gradient

	Panels  []Panel // at least one
	Columns int     // how many panels stand side by side
	FreeY   bool    // each panel's y axis spans its own data
}

// Axis says how numbers are placed.
type Axis struct {
	Title      string
	Log        bool
	Whole      bool     // only whole numbers make sense as ticks
	Categories []string // if any, the numbers are positions in this list
	Min, Max   *float64 // by default, a little beyond the data
	Aside      string   // if given, the label of one more place beyond the end of the x axis's numbers
}

// Panel is one pair of axes, and what is drawn on them.
type Panel struct {
	Title  string
	Series []Series
	Cells  []Cell // of a heatmap, whose X and Y have categories
}

// Series is marks of one colour.
type Series struct {
	Index   int     // in the chart's labels
	Points  []Point // those of a line are in the order of X; in a box plot they are dots over the boxes
	Boxes   []Quartiles
	Crosses []float64 // each X whose Y is not finite; a line breaks there

	// What stands at the x axis's Aside. These points' X means nothing.
	Aside      []Point
	AsideCross bool
}

// Empty reports whether the series has nothing to draw.
func (s Series) Empty() bool {
	return len(s.Points)+len(s.Boxes)+len(s.Crosses)+len(s.Aside) == 0 && !s.AsideCross
}

// Point is a place, and the ends of its band or error bar, which equal Y where it has none.
type Point struct{ X, Y, Low, High float64 }

func (p Point) hasSpread() bool { return p.Low < p.High }

// Quartiles is one box, with the ends of its whiskers.
type Quartiles struct{ X, Low, Lower, Median, Upper, High float64 }

// Cell is one filled place of a heatmap. It is grey if its value is not finite.
type Cell struct {
	X, Y  int
	Value float64
}

// MostBands is the number of lines beyond which their bands would only hide each other, and are not drawn.
const MostBands = 32

var (
	inkColour     = color.RGBA{34, 34, 34, 255}
	remarkColour  = color.RGBA{102, 102, 102, 255}
	gridColour    = color.RGBA{221, 221, 221, 255}
	noValueColour = color.RGBA{200, 200, 200, 255}
)

// allSeries yields the series of every panel.
func allSeries(panels []Panel) iter.Seq[Series] {
	return func(yield func(Series) bool) {
		for _, panel := range panels {
			for _, series := range panel.Series {
				if !yield(series) {
					return
				}
			}
		}
	}
}
