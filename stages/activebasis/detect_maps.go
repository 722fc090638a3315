package activebasis

import (
	"math"
	"slices"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/internal/slice"
)

// scoreMaps returns the maps of the first images as one set.
func scoreMaps(images *stages.Images, shown []findings) *stages.Images {
	var all [][]float64
	var sizes []stages.Extent
	offset := 0
	for i, found := range shown {
		height, width := sizeOf(images, i)
		sizes = append(sizes, stages.Extent{Height: height, Width: width, Offset: offset})
		all = append(all, found.scoreMap)
		offset += len(found.scoreMap)
	}
	var scores []float64
	if len(all) == 1 {
		scores = all[0] // without a copy
	} else {
		scores = slices.Concat(all...)
	}
	var maps *stages.Images
	if images.Mixed() && len(shown) > 0 {
		maps = stages.NewMixedImages(2, sizes, scores)
	} else {
		shape := stages.Shape{Count: len(shown), Height: max(1, images.Height), Width: max(1, images.Width), Levels: 2}
		maps = stages.NewImages(shape, scores)
	}
	return maps.WithLabels(images.PickLabels(slice.UpTo(len(shown)))).WithSigned(true)
}

// scoreMapOf returns, for each pixel, the best score of a box that is centred on it.
// A pixel on which none is centred gets the lowest score in the map.
func scoreMapOf(each loop, layers []layer, image stages.Shape) ([]float64, error) {
	// For each layer, its row for each of the image's rows, and likewise its column.
	rows := make([][]int, len(layers))
	columns := make([][]int, len(layers))
	for i, l := range layers {
		if l.rows > 0 {
			rows[i] = l.down.centredOn(l.rows)
			columns[i] = l.across.centredOn(l.columns)
		}
	}
	none := float64(noScore)
	best := enlarge[float64](nil, image.Size())
	lowestInRow := make([]float64, image.Height)
	err := each(image.Height, 4*bandRows, func(_, from, to int) {
		// Each layer's scores along one row of the image. An empty line comes first, for the rows that have no box.
		lines := slices.Repeat([]float32{noScore}, (1+len(layers))*image.Width)
		highest := make([]float32, image.Width)
		var starts []int // of the lines that count for this row
		for row := from; row < to; row++ {
			starts = append(starts[:0], 0)
			for i := range layers {
				if rows[i] != nil && rows[i][row] >= 0 {
					start := (1 + i) * image.Width
					pickScores(lines[start:], layers[i].row(rows[i][row]), columns[i])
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

// pickScores sets each value of a line to the score at its place, unless that place is −1.
func pickScores(line, scores []float32, places []int) {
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
