package activebasis

import (
	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/internal/kernel"
	"github.com/xp/xp/stages/internal/slice"
)

// A peak, the authors' MAX1, is the best feature that an element can reach by turning and sliding. The orientations at
// one place are normalised alike, and a higher energy gives a higher feature. So the best turn is taken among energies,
// while a tile is still in the cache, and from then on each orientation's plane is independent of the others.

// plane returns the values of the nth orientation in use.
func (d *detector) plane(n int) []float32 { return d.planes[n*d.planeSize():][:d.planeSize()] }

// measureEnergies fills the planes, tile by tile, with the highest energy that an element can turn to. It also adds up
// all energies: for each tile, or with a window for each place.
func (d *detector) measureEnergies(scaled stages.Shape) error {
	local := d.windowFits(scaled.Height, scaled.Width)
	if local {
		d.contrast = enlarge(d.contrast, d.rows*d.columns)
	}
	d.totals = slice.Resize(d.totals, d.tiles())
	whole := grid{d.Orientations, span{0, d.tileHeight}, span{0, tileWidth}}
	turns := newMoves(whole, 0, d.Turn)
	orientations := newRuns(d.Orientations, d.bank.tileSize())
	rows := newRuns(d.tileHeight, tileWidth)

	const block = 4 // tiles
	return d.each(d.tiles(), block, func(worker, from, to int) {
		w := d.worker(worker)
		for i := from; i < to; i++ {
			t := d.tile(i)
			w.filter.filter(t, d.pixels, scaled.Width)
			for n, k := range d.inUse {
				largestOf(d.part(d.plane(n), t), w.filter.energies, whole.index(0, 0, k), turns[k].offsets)
			}
			var columns [tileWidth]float32
			orientations.addUp(w.tile[:t.size()], w.filter.energies, d.Orientations)
			rows.addUp(columns[:], w.tile, t.height)
			d.totals[i] = sum(columns[:t.width])
			for y := 0; local && y < t.height; y++ {
				convert(d.contrast[(t.top+y)*d.columns+t.left:], w.tile[y*tileWidth:][:t.width])
			}
		}
	})
}

// findFactors works out what the energies are multiplied by, and returns a function that gives a tile's factors.
func (d *detector) findFactors(scaled stages.Shape) func(tile) []float32 {
	unit := 1.0
	if d.Mode == likelihood {
		unit = saturation // the feature is saturation·tanh(r/saturation)
	}
	mean := sum(d.totals) / float64(d.Orientations*d.rows*d.columns)
	blank := isBlank(mean, scaled.Levels)
	if blank || !d.windowFits(scaled.Height, scaled.Width) {
		d.factors = enlarge(d.factors, d.bank.tileSize())
		clear(d.factors)
		if !blank {
			slice.Fill(d.factors, float32(1/mean/unit))
		}
		return func(tile) []float32 { return d.factors }
	}

	localFactors(d.contrast, d.Orientations, d.rows, d.columns, d.Window)
	d.factors = enlarge(d.factors, d.planeSize())
	for i := range d.tiles() {
		t := d.tile(i)
		factors := d.part(d.factors, t)
		for y := range t.height {
			for x, factor := range d.contrast[(t.top+y)*d.columns+t.left:][:t.width] {
				factors[y*tileWidth+x] = float32(factor / unit)
			}
		}
	}
	return func(t tile) []float32 { return d.part(d.factors, t) }
}

// findPeaks fills the planes with the peaks of an image at another size, row by row.
func (d *detector) findPeaks(original []float64, grey float64, image, scaled stages.Shape) error {
	d.tiling = d.tilingOf(scaled)
	if err := d.scalePixels(original, grey, image, scaled); err != nil {
		return err
	}
	if err := d.measureEnergies(scaled); err != nil {
		return err
	}
	factorsOf := d.findFactors(scaled)
	slides := newMoves(grid{d.Orientations, span{0, d.rows}, span{0, d.pitch}}, d.Shift, 0)
	return d.each(len(d.inUse), 1, func(worker, from, to int) {
		for n := from; n < to; n++ {
			d.slide(d.worker(worker), d.plane(n), factorsOf, slides[d.inUse[n]].offsets)
		}
	})
}

// slide turns one plane of energies into peaks, a band at a time. An element may slide down into the next band, so the
// peaks lag behind the features by Shift rows. They never overwrite an energy that is still needed.
func (d *detector) slide(w *detectorThread, plane []float32, factorsOf func(tile) []float32, slides []int) {
	nothing := float32(-d.ceiling())
	lag := d.Shift * d.pitch
	// The band's features follow two lags of earlier ones, and there is a row to spare at each end for slides sideways.
	earlier := d.pitch + 2*lag
	w.band = slice.Resize(w.band, earlier+d.tileHeight*d.pitch+lag+d.pitch)
	slice.Fill(w.band[:earlier], nothing)
	done := 0
	for band := range d.bands() {
		features := w.band[earlier:]
		start, end := d.readBand(w, features, plane, band, factorsOf)
		ready := end - lag
		if end == len(plane) {
			slice.Fill(features[end-start:][:lag+d.pitch], nothing)
			ready = end
		}
		if ready > done {
			largestOf(plane[done:ready], w.band, earlier+done-start, slides)
			done = ready
		}
		copy(w.band[:earlier], w.band[end-start:])
	}
}

// readBand writes the features of a band row by row, with nothing in the margins. It returns where in the plane the
// band starts and ends.
func (d *detector) readBand(
	w *detectorThread, dst, plane []float32, band int, factorsOf func(tile) []float32,
) (start, end int) {
	saturate := kernel.RootBelow
	if d.Mode == likelihood {
		saturate = kernel.TanhBelow
	}
	ceiling := float32(d.ceiling())
	var t tile
	for i := range d.tilesInABand() {
		t = d.tile(band*d.tilesInABand() + i)
		saturate(w.tile[:t.size()], d.part(plane, t), factorsOf(t), ceiling)
		for y := range t.height {
			row := [tileWidth]float32(w.tile[y*tileWidth:]) // copying an array needs no call
			*(*[tileWidth]float32)(dst[y*d.pitch+t.left:]) = row
		}
	}
	for y := range t.height {
		slice.Fill(dst[y*d.pitch+d.columns:(y+1)*d.pitch], -ceiling)
	}
	return t.top * d.pitch, (t.top + t.height) * d.pitch
}
