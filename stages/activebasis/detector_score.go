package activebasis

import (
	"slices"

	"github.com/xp/xp/stages/internal/kernel"
	"github.com/xp/xp/stages/internal/slice"
)

// score fills a layer with the best template's score at each place: the authors' SUM2.
func (d *detector) score(l *layer) error {
	const rowsAtOnce = 16
	return d.each(l.rows, rowsAtOnce, func(worker, from, to int) {
		for n := range d.sought {
			d.scoreRows(d.thread(worker), l, n, span{from, to})
		}
	})
}

// elementsInAPart is how many elements are added up at a time. Each reads a run of memory of its own, and a processor
// fetches ahead along only a few runs at once.
const elementsInAPart = 8

// scoreRows offers a layer the scores of sought template n along some rows.
// It adds up each part of the template over one long run that covers all the rows, and then the parts, row by row.
func (d *detector) scoreRows(own *detectorThread, l *layer, n int, rows span) {
	elements := d.sought[n].elements
	parts := (len(elements) + elementsInAPart - 1) / elementsInAPart
	run := (rows.len()-1)*d.pitch + l.columns
	own.partSums = slice.Resize(own.partSums, parts*run+l.columns)
	for part := range parts {
		first := part * elementsInAPart
		end := min(first+elementsInAPart, len(elements))
		d.sumPeaks(own.partSums[part*run:][:run], elements[first:end], rows.from)
	}

	// Peaks count down from the ceiling, so one more term adds the highest score that there can be.
	slice.Fill(own.partSums[parts*run:], float32(d.highestScore(elements)))
	terms := newRuns(parts+1, run)
	own.sums = slice.Resize(own.sums, l.columns)
	for y := rows.from; y < rows.to; y++ {
		if n == 0 {
			best := terms.addUp(l.row(y), own.partSums, parts+1)
			l.begin(y, best)
		} else {
			best := terms.addUp(own.sums, own.partSums, parts+1)
			l.offer(y, n, own.sums, best)
		}
		for part := range parts { // the last term is the same for every row
			terms.starts[part] += d.pitch
		}
	}
}

// sumPeaks sets dst to the weighted sum of the peaks under one part's elements, for the places from row top on.
func (d *detector) sumPeaks(dst []float32, part []element, top int) {
	starts := make([]int, 0, elementsInAPart)
	weights := make([]float32, 0, elementsInAPart)
	border := d.radius() // a plane holds only the interior
	for _, e := range part {
		plane := slices.Index(d.inUse, e.K)
		y := top + e.Y - border
		x := e.X - border
		starts = append(starts, plane*d.planeSize()+y*d.pitch+x)
		weights = append(weights, float32(e.Weight))
	}
	kernel.SumLargest(dst, d.planes, starts, weights, justZero)
}
