package density

import (
	"cmp"
	"math"
	"slices"

	"github.com/xp/xp/stages/internal/slice"
)

// inPixelOrder returns the rows of w with the order and signs, both of which L ignores, that bring it close to the
// identity: each filter takes the place of a whitened pixel that it resembles, the closest pairs first.
func inPixelOrder(w square) square {
	size := w.Rows
	likeness, pairs := clone(w), slice.UpTo(size*size)
	for i := range size {
		row := likeness.Row(i)
		scale(row, 1/math.Sqrt(dot(row, row)))
	}
	slices.SortStableFunc(pairs,
		func(a, b int) int { return cmp.Compare(math.Abs(likeness.Data[b]), math.Abs(likeness.Data[a])) })
	ordered, placed, taken := zeros(size), make([]bool, size), make([]bool, size)
	for _, pair := range pairs {
		if filter, pixel := pair/size, pair%size; !placed[filter] && !taken[pixel] {
			placed[filter], taken[pixel] = true, true
			addScaled(ordered.Row(pixel), math.Copysign(1, w.Data[pair]), w.Row(filter))
		}
	}
	return ordered
}
