package activebasis

import (
	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/internal/kernel"
	"github.com/xp/xp/stages/internal/resample"
	"github.com/xp/xp/stages/internal/slice"
)

// A peak, the authors' MAX1, is the best feature that an element can reach by turning and sliding. The orientations at
// one place are normalised alike, and a higher energy gives a higher feature. So the best turn is taken among energies,
// while a tile is still in the cache, and from then on each orientation's plane is independent of the others.

// plane returns the values of the nth orientation in use.
func (d *detector) plane(n int) []float32 { return d.planes[n*d.planeSize():][:d.planeSize()] }

// findPeaks scales an image, and fills the planes with its peaks, row by row.
func (d *detector) findPeaks(original []float64, grey float64, image, scaled stages.Shape) error {
	d.tiling = d.tilingOf(scaled)
	if err := d.scalePixels(original, grey, image, scaled); err != nil {
		return err
	}
	if err := d.measureEnergies(scaled); err != nil {
		return err
	}
	factorsOf := d.findFactors(scaled)
	layout := grid{d.Orientations, span{0, d.rows}, span{0, d.pitch}}
	slides := newMoves(layout, d.Shift, 0)
	return d.each(len(d.inUse), 1, func(worker, from, to int) {
		for n := from; n < to; n++ {
			d.slide(d.thread(worker), d.plane(n), factorsOf, slides[d.inUse[n]].offsets)
		}
	})
}

// scalePixels resizes the image into d.pixels, and subtracts a grey. The filters ignore a constant, and without it
// 32 bits can hold faint detail on a bright ground.
func (d *detector) scalePixels(original []float64, grey float64, from, to stages.Shape) error {
	for i := range d.threads {
		d.threads[i].scaler = nil // it was for other sizes
	}
	return d.each(to.Height, bandRows, func(worker, top, bottom int) {
		own := d.thread(worker)
		var band []float64
		if from == to {
			band = original[top*to.Width : bottom*to.Width]
		} else {
			if own.scaler == nil {
				own.scaler = resample.NewScaler[float64](from.Height, from.Width, to.Height, to.Width, "stretch")
			}
			own.scaled = slice.Resize(own.scaled, (bottom-top)*to.Width)
			band = own.scaled
			own.scaler.ScaleRows(band, original, top, bottom)
		}
		pixels := d.pixels[top*to.Width:][:len(band)]
		for i, pixel := range band {
			pixels[i] = float32(pixel - grey)
		}
	})
}

// middleGrey returns the mean of a sample of the pixels.
func middleGrey(pixels []float64) float64 {
	const apart = 61 // a prime, so that the sample seldom keeps to a few columns
	var total, count float64
	for i := 0; i < len(pixels); i += apart {
		total += pixels[i]
		count++
	}
	return total / count
}

// measureEnergies fills the planes, tile by tile, with the highest energy that an element can turn to. It also adds up
// all energies: for each tile, or with a window for each place.
func (d *detector) measureEnergies(scaled stages.Shape) error {
	local := d.windowFits(scaled.Height, scaled.Width)
	if local {
		d.contrast = enlarge(d.contrast, d.rows*d.columns)
	}
	d.totals = slice.Resize(d.totals, d.tiles())
	layout := grid{d.Orientations, span{0, d.tileHeight}, span{0, tileWidth}} // of a filter's energies
	turns := newMoves(layout, 0, d.Turn)
	orientations := newRuns(d.Orientations, d.bank.tileSize())
	rows := newRuns(d.tileHeight, tileWidth)

	const tilesAtOnce = 4
	return d.each(d.tiles(), tilesAtOnce, func(worker, from, to int) {
		own := d.thread(worker)
		for i := from; i < to; i++ {
			t := d.tile(i)
			own.filter.measure(t, d.pixels, scaled.Width)
			for n, k := range d.inUse {
				largestOf(d.tileIn(d.plane(n), t), own.filter.energies, layout.index(0, 0, k), turns[k].offsets)
			}

			byPlace := own.oneTile[:t.size()]
			orientations.addUp(byPlace, own.filter.energies, d.Orientations)
			var byColumn [tileWidth]float32
			rows.addUp(byColumn[:], own.oneTile, t.height)
			d.totals[i] = sum(byColumn[:t.width])
			if local {
				for y := range t.height {
					convert(d.contrastAlong(t, y), byPlace[y*tileWidth:][:t.width])
				}
			}
		}
	})
}

// contrastAlong returns the part of d.contrast that lies along row y of a tile.
func (d *detector) contrastAlong(t tile, y int) []float64 {
	return d.contrast[(t.top+y)*d.columns+t.left:][:t.width]
}

// findFactors works out what the energies are multiplied by, and returns a function that gives a tile's factors.
func (d *detector) findFactors(scaled stages.Shape) func(tile) []float32 {
	unit := 1.0
	if d.Mode == likelihood {
		unit = saturation // the feature is saturation·tanh(r/saturation), and the kernel leaves that division to us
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
		factors := d.tileIn(d.factors, t)
		for y := range t.height {
			for x, factor := range d.contrastAlong(t, y) {
				factors[y*tileWidth+x] = float32(factor / unit)
			}
		}
	}
	return func(t tile) []float32 { return d.tileIn(d.factors, t) }
}

// slide overwrites one plane of energies, held tile by tile, with peaks, held row by row. It takes a band at a time.
//
// An element may slide down into the next band, so the peaks lag behind the features by Shift rows. It may slide as far
// up, so twice that many rows of features are carried over from band to band. own.band holds, in this order:
//
//	a spare row | 2·Shift rows carried over | the band | Shift rows for below the last band | a spare row
//
// The spare rows are for slides sideways from the very first and last places.
func (d *detector) slide(own *detectorThread, plane []float32, factorsOf func(tile) []float32, slides []int) {
	nothing := float32(-d.ceiling()) // what stands for a feature of 0
	lag := d.Shift * d.pitch
	above := d.pitch + 2*lag
	below := lag + d.pitch
	own.band = slice.Resize(own.band, above+d.tileHeight*d.pitch+below)
	slice.Fill(own.band[:above], nothing)
	features := own.band[above:]

	done := 0 // the plane holds peaks up to here
	for band := range d.bands() {
		start, end := d.readBand(own, features, plane, band, factorsOf)
		ready := end - lag
		if end == len(plane) {
			slice.Fill(features[end-start:][:below], nothing)
			ready = end
		}
		if ready > done {
			largestOf(plane[done:ready], own.band, above+done-start, slides)
			done = ready
		}
		copy(own.band[:above], own.band[end-start:])
	}
}

// readBand turns a band's energies into features, and writes them to dst row by row, with features of 0 after each row.
// It returns where in the plane the band starts and ends.
func (d *detector) readBand(
	own *detectorThread, dst, plane []float32, band int, factorsOf func(tile) []float32,
) (start, end int) {
	saturate := kernel.RootBelow
	if d.Mode == likelihood {
		saturate = kernel.TanhBelow
	}
	ceiling := float32(d.ceiling())
	first := band * d.tilesInABand()
	for i := range d.tilesInABand() {
		t := d.tile(first + i)
		saturate(own.oneTile[:t.size()], d.tileIn(plane, t), factorsOf(t), ceiling)
		for y := range t.height {
			row := [tileWidth]float32(own.oneTile[y*tileWidth:]) // copying an array needs no call
			*(*[tileWidth]float32)(dst[y*d.pitch+t.left:]) = row
		}
	}
	rows := d.rowsOf(band)
	for y := range rows.len() {
		slice.Fill(dst[y*d.pitch+d.columns:(y+1)*d.pitch], -ceiling)
	}
	return rows.from * d.pitch, rows.to * d.pitch
}
