// Package chart draws series of points as PNG, SVG and PDF. It knows nothing of tables.
//
// A [Chart] is laid out once, as a [Page], which each form then draws. gonum/plot draws the axes and titles, and supplies
// the canvases; the scales, ticks, legend and marks are made here.
package chart

import "image/color"

// Kind is a way of drawing points.
type Kind string

const (
	Line    Kind = "line"
	Scatter Kind = "scatter"
	Bar     Kind = "bar"
	Heatmap Kind = "heatmap"
)

// Chart is what to draw. Its numbers are finite, and above 0 on a log axis, except for the ends of a band.
type Chart struct {
	Kind          Kind
	Title         string
	Remark        string  // in small type at the top right, such as what a band means
	Width, Height float64 // in inches
	X, Y          Axis

	Series []Series
	Graded bool // the series stand in the order of one number, so that many can be told apart by a gradient

	Cells []Cell // of a heatmap, whose X and Y have categories
	Value Axis   // of a heatmap: its colours
}

// Axis says how numbers are placed.
type Axis struct {
	Title      string
	Log        bool
	Whole      bool     // only whole numbers make sense as ticks
	Categories []string // if any, the numbers are positions in this list
	Min, Max   *float64 // by default, a little beyond the data
}

// Series is points of one colour. Those of a line are in the order of X.
type Series struct {
	Label  string
	Points []Point
}

// Point is a place, and the ends of its band or error bar, which equal Y where it has none.
type Point struct{ X, Y, Low, High float64 }

// Cell is one filled place of a heatmap.
type Cell struct {
	X, Y  int
	Value float64
}

// MostBands is the number of lines beyond which their bands would only hide each other, and are not drawn.
const MostBands = 32

var (
	inkColour    = color.RGBA{34, 34, 34, 255}
	remarkColour = color.RGBA{102, 102, 102, 255}
	gridColour   = color.RGBA{221, 221, 221, 255}
)
