package activebasis

import (
	"math"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/internal/slice"
)

// noScore marks a place whose box has been taken or dropped, or that has none.
var noScore = float32(math.Inf(-1))

// layer holds the scores of one scale: one for each place where the template lies wholly in the scaled image.
type layer struct {
	scale         float64
	rows, columns int // rows is 0 if the template does not fit
	down, across  axis
	scores        []float32
	winners       []int32   // which of the sought templates has each score; empty if only one is sought
	rowBest       []float32 // the highest score in each row
	spare         []float32 // a row for rescan's kernel to write to, which nothing reads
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

// reset lays a layer out for so many sought templates. The caller then gives its scores their memory.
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

// begin notes that a row has been filled with the scores of the first sought template, of which best is the highest.
func (l *layer) begin(y int, best float32) {
	l.rowBest[y] = best
	if len(l.winners) > 0 {
		clear(l.winners[y*l.columns:][:l.columns])
	}
}

// offer keeps, along a row, the scores of sought template n that beat those before it. best is the highest offered.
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
