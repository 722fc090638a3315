package categorize

import (
	"bytes"

	"github.com/xp/xp/stages/internal/kernel"
	"github.com/xp/xp/stages/internal/pack"
)

// strip is the pixels of an image under one column of windows. Copied out on their own, row by row, they hold each of
// its windows in one piece. The windows overlap, so it also works out once what their sketches have in common.
type strip struct {
	pooling // of a window
	rows    int
	pixels  []float64
	room    []float64 // for pixels to slide along

	// sharing means that the fields below are kept. That takes whole numbers, whose sums are the same in any order.
	sharing bool
	rowSums []float64
	above   []float64    // the sum of the rows above each
	squared [2][]float64 // the pools of the strip from its first row on, and from its second
}

// newStrip returns a strip for the windows of a scan.
func newStrip(s scan) strip {
	p := s.prototypes.pooling
	t := strip{pooling: p, rows: s.down + p.height - 1}
	t.room = make([]float64, t.rows*p.width+s.across)
	t.sharing = !s.images.IsFloat() && s.mask == nil && s.down > 1 && (!p.squares || p.height%2 == 0)
	if t.sharing {
		t.rowSums = make([]float64, t.rows)
		t.above = make([]float64, t.rows+1)
		for first := range t.squared {
			t.squared[first] = make([]float64, t.rows/2*t.poolsAcross())
		}
	}
	return t
}

// moveTo puts the strip on a column of an image: the first, or the one after its last.
func (t *strip) moveTo(image []float64, imageWidth, left int) {
	t.pixels = t.room[left:][:t.rows*t.width]
	if left == 0 {
		t.fill(image, imageWidth)
	} else {
		t.slide(image[left-1:], imageWidth)
	}
	if !t.sharing {
		return
	}
	for row, sum := range t.rowSums {
		t.above[row+1] = t.above[row] + sum
	}
	if t.squares {
		for first, pools := range t.squared {
			rows := (t.rows - first) / 2 * 2
			kernel.PoolSquares(pools, t.pixels[first*t.width:][:rows*t.width], t.width)
		}
	}
}

func (t *strip) fill(image []float64, imageWidth int) {
	for row := range t.rows {
		copy(t.pixels[row*t.width:][:t.width], image[row*imageWidth:])
	}
	for row := range t.rowSums {
		t.rowSums[row] = sum(t.pixels[row*t.width:][:t.width])
	}
}

// slide brings in a column, as [patchReader] does. image begins with the column that is left behind.
func (t *strip) slide(image []float64, imageWidth int) {
	pixels, width := t.pixels, t.width
	for row := range t.rows {
		pixels[row*width+width-1] = image[row*imageWidth+width]
	}
	for row := range t.rowSums {
		t.rowSums[row] += image[row*imageWidth+width] - image[row*imageWidth]
	}
}

// window returns the window that begins in that row.
func (t *strip) window(top int) []float64 { return t.pixels[top*t.width:][:t.size()] }

// pooled returns what [pooling.pool] would for a window. The strip must share its work.
func (t *strip) pooled(top int) (pools []float64, total float64) {
	total = t.above[top+t.height] - t.above[top]
	if !t.squares {
		return t.window(top), total
	}
	across := t.poolsAcross()
	return t.squared[top%2][top/2*across:][:t.height/2*across], total
}

// endOfRun returns the top of the next window that differs from the one at top. Backgrounds give long runs.
func (t *strip) endOfRun(top int) int {
	window := pack.Raw(t.window(top))
	end := top + 1
	for end+t.height <= t.rows && bytes.Equal(window, pack.Raw(t.window(end))) {
		end++
	}
	return end
}
