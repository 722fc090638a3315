package activebasis

import (
	"slices"

	"github.com/xp/xp/stages"
)

// box is a part of an image. Its corner counts from 0.
type box struct{ top, left, height, width int }

// pixelsIn returns the pixels of a box.
func (b box) pixelsIn(image *stages.Images) []float64 {
	pixels := make([]float64, 0, b.height*b.width)
	for y := range b.height {
		for x := range b.width {
			pixels = append(pixels, image.At(0, b.top+y, b.left+x))
		}
	}
	return pixels
}

// times returns the box in a picture that is scaled by a factor.
func (b box) times(factor float64) box {
	scale := func(length int) int { return int(factor * float64(length)) }
	return box{scale(b.top), scale(b.left), max(1, scale(b.height)), max(1, scale(b.width))}
}

// find is a box that was kept.
type find struct {
	box
	sought int // its template's position in search.sought
	scale  float64
	score  float32
}

// pickBoxes takes the best box, drops those that overlap it too much, and repeats. It spoils the layers' scores.
// Ties go to the first scale, and then the first row and column.
func pickBoxes(layers []layer, most int, overlap float64) (finds []find) {
	for len(finds) < most {
		leader, best := leadingLayer(layers)
		if leader == nil {
			break
		}
		y := slices.Index(leader.rowBest, best)
		x := slices.Index(leader.row(y), best)
		found := box{leader.down.start(y), leader.across.start(x), leader.down.length, leader.across.length}
		finds = append(finds, find{found, leader.winner(y, x), leader.scale, best})

		if len(finds) == most {
			break // no more need be dropped
		}
		leader.row(y)[x] = noScore // even if overlap is 1
		leader.rescan(y)
		for i := range layers {
			layers[i].dropNear(found, overlap)
		}
	}
	return finds
}

// leadingLayer returns the first layer that has the highest score, and that score. It is nil if no box is left.
func leadingLayer(layers []layer) (leader *layer, best float32) {
	best = noScore
	for i := range layers {
		l := &layers[i]
		if l.rows == 0 {
			continue
		}
		if highest := slices.Max(l.rowBest); highest > best {
			leader = l
			best = highest
		}
	}
	return leader, best
}

// dropNear drops the boxes that overlap one by more than a share of their union.
func (l *layer) dropNear(kept box, overlap float64) {
	areas := kept.height*kept.width + l.down.length*l.across.length
	// In every row, the boxes from column first on share these widths with the kept one.
	var widths []int
	first := 0
	for x := range l.columns {
		if width := l.across.shared(x, kept.left, kept.width); width > 0 {
			widths = append(widths, width)
			first = x + 1 - len(widths)
		}
	}
	for y := range l.rows {
		height := l.down.shared(y, kept.top, kept.height)
		if height == 0 {
			continue
		}
		row := l.row(y)[first:]
		for x, width := range widths {
			shared := height * width
			union := areas - shared
			if float64(shared) > overlap*float64(union) {
				row[x] = noScore
			}
		}
		l.rescan(y)
	}
}
