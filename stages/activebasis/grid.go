package activebasis

import (
	"math"
	"slices"
)

// place is a position and an orientation, or a step from one position to another with the orientation that it ends in.
type place struct{ Y, X, K int }

// span is the rows or columns from ≤ i < to.
type span struct{ from, to int }

func (s span) len() int         { return s.to - s.from }
func (s span) holds(i int) bool { return s.from <= i && i < s.to }

// within returns the part of the span that lies in an image with so many rows or columns.
func (s span) within(side int) span { return span{max(s.from, 0), min(s.to, side)} }

// grid lays out a map that has a value for each orientation, row and column, in that order, over a rectangle of an
// image.
type grid struct {
	orientations  int
	rows, columns span
}

// grid returns the rectangle that lies that many pixels within the interior, or beyond it where inset is negative.
func (m model) grid(inset int) grid {
	first := m.radius() + inset
	return grid{m.Orientations, span{first, m.Height - first - 1}, span{first, m.Width - first - 1}}
}

// placesFor returns where an element that moves that far may lie. As in the authors' programs, it stays clear of the
// interior's first row and column.
func (m model) placesFor(shift int) grid {
	g := m.grid(shift)
	g.rows.from++
	g.columns.from++
	return g
}

func (g grid) size() int { return g.orientations * g.rows.len() * g.columns.len() }

func (g grid) index(y, x, k int) int {
	return (k*g.rows.len()+y-g.rows.from)*g.columns.len() + x - g.columns.from
}

// oneColumn returns the grid of a map that has one value for each of g's rows.
func (g grid) oneColumn() grid { return grid{g.orientations, g.rows, span{0, 1}} }

func (g grid) holds(y, x int) bool { return g.rows.holds(y) && g.columns.holds(x) }

// moves is the ways in which an element of one orientation may fit itself to an image, in the order in which they are
// tried.
type moves struct {
	steps      []place
	offsets    []int // the same steps in a map, from the element's own index
	rowOffsets []int // and in a map of one column
}

// shortPi is the authors' π. Its error decides which way the steps of half a pixel round, at 60° and 120°.
const shortPi = 3.1415926

// newMoves returns the moves of each orientation, in maps laid out by g.
func newMoves(g grid, shift, turn int) []moves {
	all := make([]moves, g.orientations)
	for k := range all {
		sin, cos := math.Sincos(shortPi * float64(k) / float64(g.orientations))
		own := &all[k]
		for _, d := range outwards(shift) {
			dy, dx := int(math.Floor(float64(d)*cos+0.5)), int(math.Floor(float64(d)*sin+0.5))
			for _, e := range outwards(min(turn, g.orientations/2)) {
				step := place{dy, dx, (k + e + g.orientations) % g.orientations}
				if !slices.Contains(own.steps, step) {
					own.steps = append(own.steps, step)
					own.offsets = append(own.offsets, g.index(dy, dx, step.K)-g.index(0, 0, k))
					own.rowOffsets = append(own.rowOffsets, (step.K-k)*g.rows.len()+dy)
				}
			}
		}
	}
	return all
}

// best returns where an element lands by the first move that reaches the highest value of a map, and that value.
func (m moves) best(values []float32, g grid, from place) (to place, value float32) {
	index, chosen := g.index(from.Y, from.X, from.K), 0
	value = values[index]
	for i, offset := range m.offsets {
		if other := values[index+offset]; other > value {
			chosen, value = i, other
		}
	}
	step := m.steps[chosen]
	return place{from.Y + step.Y, from.X + step.X, step.K}, value
}
