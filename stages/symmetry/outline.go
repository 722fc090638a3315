package symmetry

import (
	"fmt"
	"slices"

	"github.com/xp/xp/stages"
)

// outline is the shape of a patch. Patterns and permutations number only the pixels in it, row by row.
type outline struct {
	height, width int
	mask          stages.Mask
	inside        []int // where each of its pixels lies in the rectangle
}

func newOutline(height, width int, mask stages.Mask) outline {
	return outline{height, width, mask, mask.Pixels(height * width)}
}

func outlineOf(images *stages.Images) outline {
	return newOutline(images.Height, images.Width, images.Mask())
}

// size returns the number of pixels in a patch.
func (o outline) size() int { return len(o.inside) }

// number returns the number of the pixel at a position of the rectangle, if it is in the patch.
func (o outline) number(position int) (int, bool) { return slices.BinarySearch(o.inside, position) }

func (o outline) String() string {
	if o.mask != nil {
		return "this shape"
	}
	return fmt.Sprintf("%d×%d", o.height, o.width)
}
