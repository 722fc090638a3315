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
	winners       []int32   // which of the sought templates has each score; empty if only one is sought
	rowBest       []float32 // the highest score in each row
	spare         []float32 // a row, for rescan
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

// reset lays a layer out. Its scores still need their memory.
func (l *layer) reset(template model, scale float64, image, scaled stages.Shape, sought int) {
	l.scale = scale
	l.rows = max(0, scaled.Height-template.Height+1)
	l.columns = max(0, scaled.Width-template.Width+1)
	if l.columns == 0 {
		l.rows = 0
	}
	l.down = newAxis(image.Height, scaled.Height, template.Height)
	l.across = newAxis(image.Width, scaled.Width, template.Width)
	if sought > 1 {
		l.winners = slice.Resize(l.winners, l.rows*l.columns)
	}
	l.spare = slice.Resize(l.spare, l.columns)
	l.rowBest = slice.Resize(l.rowBest, l.rows)
}

func (l *layer) row(y int) []float32 { return l.scores[y*l.columns:][:l.columns] }

// begin notes that a row holds the scores of the first sought template, and the best of them.
func (l *layer) begin(y int, best float32) {
	l.rowBest[y] = best
	if len(l.winners) > 0 {
		clear(l.winners[y*l.columns:][:l.columns])
	}
}

// offer keeps, along a row, the scores of sought template n that beat those before it.
func (l *layer) offer(y, n int, offered []float32, best float32) {
	l.rowBest[y] = max(l.rowBest[y], best)
	scores := l.row(y)[:len(offered)]
	winners := l.winners[y*l.columns:][:len(offered)]
	for x, score := range offered {
		if score > scores[x] {
			scores[x] = score
			winners[x] = int32(n)
		}
	}
}

// winner returns which of the sought templates has the score at a place.
func (l *layer) winner(y, x int) int {
	if len(l.winners) == 0 {
		return 0
	}
	return int(l.winners[y*l.columns+x])
}

// rescan finds the best score in a row again.
func (l *layer) rescan(y int) {
	l.rowBest[y] = copyWithLargest(l.spare, l.row(y))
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
		finds = append(finds, find{found, leader.winner(y, x), leader.scale, best})

		leader.row(y)[x] = dropped // even if overlap is 1
		leader.rescan(y)
		for i := 0; i < len(layers) && len(finds) < most; i++ {
			layers[i].dropNear(found, overlap)
		}
	}
	return finds
}

// dropNear drops the boxes that overlap one by more than a share of their union.
func (l *layer) dropNear(kept box, overlap float64) {
	areas := kept.height*kept.width + l.down.length*l.across.length
	var widths []int // that the boxes in a row share with it, from the first that shares any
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
			if float64(height*width) > overlap*float64(areas-height*width) {
				row[x] = dropped
			}
		}
		l.rescan(y)
	}
}

// bestScores returns the best score of a box that is centred on each pixel, or else the lowest of those scores.
func bestScores(each loop, layers []layer, image stages.Shape) ([]float64, error) {
	rows, columns := make([][]int, len(layers)), make([][]int, len(layers))
	for i, l := range layers {
		if l.rows > 0 {
			rows[i], columns[i] = l.down.centredOn(l.rows), l.across.centredOn(l.columns)
		}
	}
	none := float64(dropped)
	best := enlarge[float64](nil, image.Size())
	lowestInRow := make([]float64, image.Height)
	err := each(image.Height, 4*bandRows, func(_, from, to int) {
		lines := slices.Repeat([]float32{dropped}, (1+len(layers))*image.Width) // one of nothing, and each layer's
		highest := make([]float32, image.Width)
		var starts []int
		for row := from; row < to; row++ {
			starts = append(starts[:0], 0)
			for i := range layers {
				if rows[i] != nil && rows[i][row] >= 0 {
					start := (1 + i) * image.Width
					pick(lines[start:], layers[i].row(rows[i][row]), columns[i])
					starts = append(starts, start)
				}
			}
			largestOf(highest, lines, 0, starts)
			line := best[row*image.Width:][:image.Width]
			convert(line, highest)
			lowestInRow[row] = lowestAbove(none, line)
		}
	})
	lowest := slices.Min(lowestInRow)
	if math.IsInf(lowest, 1) { // no box fits
		lowest = 0
	}
	for i, score := range best {
		if score == none {
			best[i] = lowest
		}
	}
	return best, err
}

// pick sets each value of a line to the score at its place, unless that place is −1.
func pick(line, scores []float32, places []int) {
	line = line[:len(places)]
	for i, place := range places {
		if place >= 0 {
			line[i] = scores[place]
		}
	}
}

// lowestAbove returns the lowest of the values that are above a floor, or +Inf.
func lowestAbove(floor float64, values []float64) float64 {
	lowest := math.Inf(1)
	for _, value := range values {
		if value < lowest && value > floor {
			lowest = value
		}
	}
	return lowest
}
