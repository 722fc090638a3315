package activebasis

import (
	"math"
	"slices"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/internal/slice"
)

// layer holds the scores of one scale: one for each place where the template lies wholly in the scaled image.
type layer struct {
	scale         float64
	rows, columns int
	down, across  axis
	scores        []float32
	winners       []int32   // which of the sought templates has each score
	rowBest       []float32 // the highest score in each row
}

// axis relates the rows, or the columns, of a scaled image to those of the image itself.
type axis struct {
	ratio  float64 // the pixels of the image for each scaled one
	length int     // of a box, in the image
	last   int     // the last place in the image at which a box can begin
}

func newAxis(image, scaled, template int) axis {
	ratio := float64(image) / float64(max(1, scaled))
	length := min(image, max(1, int(math.Round(ratio*float64(template)))))
	return axis{ratio, length, image - length}
}

// start returns where in the image the box of a place begins.
func (a axis) start(place int) int { return min(a.last, int(math.Round(a.ratio*float64(place)))) }

// shared returns how much of the box of a place lies in another, which has that start and length.
func (a axis) shared(place, start, length int) int {
	own := a.start(place)
	return max(0, min(own+a.length, start+length)-max(own, start))
}

// centredOn returns, for each pixel of the image, the place whose box is centred on it, or −1.
func (a axis) centredOn(places int) []int {
	centred := make([]int, a.last+a.length)
	for pixel := range centred {
		start := pixel - a.length/2
		centred[pixel] = min(places-1, int(math.Round(float64(start)/a.ratio)))
		if start < 0 || start > a.last {
			centred[pixel] = -1
		}
	}
	return centred
}

var dropped = float32(math.Inf(-1))

func (l *layer) reset(template model, scale float64, image stages.Shape, scaled model) {
	l.scale = scale
	l.rows = max(0, scaled.Height-template.Height+1)
	l.columns = max(0, scaled.Width-template.Width+1)
	if l.columns == 0 {
		l.rows = 0
	}
	l.down = newAxis(image.Height, scaled.Height, template.Height)
	l.across = newAxis(image.Width, scaled.Width, template.Width)
	l.scores = slice.Resize(l.scores, l.rows*l.columns)
	l.winners = slice.Resize(l.winners, l.rows*l.columns)
	l.rowBest = slice.Resize(l.rowBest, l.rows)
}

func (l *layer) row(y int) []float32 { return l.scores[y*l.columns:][:l.columns] }

// offer keeps, along a row, the scores of sought template n that beat those before it. Each is highest plus its sum.
func (l *layer) offer(y, n int, highest float32, sums []float32) {
	scores := l.row(y)[:len(sums)]
	winners := l.winners[y*l.columns:][:len(sums)]
	best := dropped
	for x, sum := range sums {
		if score := highest + sum; n == 0 || score > scores[x] {
			scores[x] = score
			winners[x] = int32(n)
		}
		if scores[x] > best {
			best = scores[x]
		}
	}
	l.rowBest[y] = best
}

// box is a part of an image. Its corner counts from 0.
type box struct{ top, left, height, width int }

// find is a box that was kept.
type find struct {
	box
	sought int
	scale  float64
	score  float32
}

// pickBoxes takes the best box, drops those that overlap it too much, and repeats.
// Ties go to the first scale, and then the first row and column.
func pickBoxes(layers []layer, most int, overlap float64) (finds []find) {
	for len(finds) < most {
		var leader *layer
		best := dropped
		for i := range layers {
			if l := &layers[i]; l.rows > 0 && slices.Max(l.rowBest) > best {
				leader, best = l, slices.Max(l.rowBest)
			}
		}
		if leader == nil {
			break
		}
		y := slices.Index(leader.rowBest, best)
		x := slices.Index(leader.row(y), best)
		found := box{leader.down.start(y), leader.across.start(x), leader.down.length, leader.across.length}
		finds = append(finds, find{found, int(leader.winners[y*leader.columns+x]), leader.scale, best})

		leader.row(y)[x] = dropped // even if overlap is 1
		leader.rowBest[y] = slices.Max(leader.row(y))
		for i := 0; i < len(layers) && len(finds) < most; i++ {
			layers[i].dropNear(found, overlap)
		}
	}
	return finds
}

// dropNear drops the boxes that overlap one by more than a share of their union.
func (l *layer) dropNear(kept box, overlap float64) {
	areas := kept.height*kept.width + l.down.length*l.across.length
	widths := make([]int, l.columns)
	for x := range widths {
		widths[x] = l.across.shared(x, kept.left, kept.width)
	}
	for y := range l.rows {
		height := l.down.shared(y, kept.top, kept.height)
		if height == 0 {
			continue
		}
		row := l.row(y)
		for x, width := range widths {
			if float64(height*width) > overlap*float64(areas-height*width) {
				row[x] = dropped
			}
		}
		l.rowBest[y] = slices.Max(row)
	}
}

// bestScores returns the best score of a box that is centred on each pixel, or else the lowest of those scores.
func bestScores(layers []layer, image stages.Shape) []float64 {
	none := math.Inf(-1)
	best := slices.Repeat([]float64{none}, image.Size())
	for _, l := range layers {
		if l.rows == 0 {
			continue
		}
		columns := l.across.centredOn(l.columns)
		for row, y := range l.down.centredOn(l.rows) {
			if y < 0 {
				continue
			}
			line, scores := best[row*image.Width:][:len(columns)], l.row(y)
			for column, x := range columns {
				if x >= 0 && float64(scores[x]) > line[column] {
					line[column] = float64(scores[x])
				}
			}
		}
	}
	lowest := math.Inf(1)
	for _, score := range best {
		if score != none && score < lowest {
			lowest = score
		}
	}
	if math.IsInf(lowest, 1) { // no box fits
		lowest = 0
	}
	for i, score := range best {
		if score == none {
			best[i] = lowest
		}
	}
	return best
}
