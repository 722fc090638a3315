package activebasis

import (
	"context"
	"math"
	"slices"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/driver"
	"github.com/xp/xp/stages/internal/kernel"
	"github.com/xp/xp/stages/internal/pack"
	"github.com/xp/xp/stages/internal/resample"
	"github.com/xp/xp/stages/internal/slice"
)

// loop calls body for the numbers below n, a block at a time, perhaps on several threads.
type loop func(n, block int, body func(worker, from, to int)) error

func together(ctx context.Context, w *stages.Work) loop {
	return func(n, block int, body func(worker, from, to int)) error {
		return w.Each(ctx, n, block, func(worker, from, to int) error {
			body(worker, from, to)
			return nil
		})
	}
}

func alone(ctx context.Context) loop {
	return func(n, _ int, body func(worker, from, to int)) error {
		body(0, 0, n)
		return ctx.Err()
	}
}

// bandRows is how many rows a thread takes at a time.
const bandRows = 32

// detector searches one image at a time, and keeps its memory for the next.
//
// At each scale it filters the image into a plane for each orientation, turns those planes into peaks where they lie,
// and adds up each template's peaks. Only the mean energy must be known in between, so the planes, which are too large
// for a cache, are written twice and no more.
type detector struct {
	*search
	each    loop
	workers []detectorThread

	original []float64
	layers   []layer // one for each scale

	// These belong to the scale that is being searched.
	tiling
	pixels   []float32
	planes   []float32 // one for each orientation in use, and then a row of ones
	totals   []float64 // of each tile's energies
	contrast []float64 // for local normalisation, row by row
	factors  []float32 // a plane of what the energies are multiplied by, or one tile that serves for all
}

// detectorThread is what each thread of a detector has to itself.
type detectorThread struct {
	filter *tileFilter
	scaler *resample.Scaler[float64]
	scaled []float64 // a band of pixels
	tile   []float32
	band   []float32 // of features
}

func (s *search) newDetector(each loop, threads int) *detector {
	return &detector{
		search:  s,
		each:    each,
		workers: make([]detectorThread, threads),
		layers:  make([]layer, len(s.in.Scales)),
	}
}

func (d *detector) worker(i int) *detectorThread {
	w := &d.workers[i]
	if w.filter == nil {
		w.filter = d.bank.newFilter()
		w.tile = make([]float32, d.bank.tileSize())
	}
	return w
}

func (d *detector) searchImage(image *stages.Images, withMap bool) (found findings, err error) {
	original := image.ReadFloats(&d.original, 0, 1)
	grey := sum(original) / float64(len(original))
	d.makeRoom(image.Shape)
	for i, scale := range d.in.Scales {
		scaled := scaledShape(image.Shape, scale)
		l := &d.layers[i]
		l.reset(d.model, scale, image.Shape, scaled, len(d.sought))
		if len(l.scores) == 0 {
			continue
		}
		d.tiling = d.tilingOf(scaled)
		if err := d.scalePixels(original, grey, image.Shape, scaled); err != nil {
			return found, err
		}
		if err := d.measureEnergies(scaled); err != nil {
			return found, err
		}
		if err := d.findPeaks(scaled); err != nil {
			return found, err
		}
		if err := d.score(l); err != nil {
			return found, err
		}
	}
	if withMap {
		found.best, err = bestScores(d.each, d.layers, image.Shape)
	}
	found.finds = pickBoxes(d.layers, d.in.Top, d.in.Overlap)
	return found, err
}

func scaledShape(image stages.Shape, scale float64) stages.Shape {
	image.Height = int(math.Round(scale * float64(image.Height)))
	image.Width = int(math.Round(scale * float64(image.Width)))
	return image
}

func (s *search) tilingOf(scaled stages.Shape) tiling {
	return newTiling(s.interior(scaled.Height), s.interior(scaled.Width), s.bank.tileHeight, s.Shift)
}

// makeRoom allocates once, for the largest scale.
func (d *detector) makeRoom(image stages.Shape) {
	largest := scaledShape(image, slices.Max(d.in.Scales))
	if largest.Height < d.Height || largest.Width < d.Width {
		return
	}
	t := d.tilingOf(largest)
	d.pixels = enlarge(d.pixels, largest.Size())
	d.planes = enlarge(d.planes, len(d.inUse)*t.planeSize()+t.pitch)
}

// enlarge returns room for so many numbers, with any content. Its memory is reserved already.
func enlarge[T float32 | float64](room []T, length int) []T {
	if length > cap(room) {
		room = make([]T, length)
		driver.PreferHugePages(pack.Raw(room))
	}
	return room[:length]
}

// scalePixels resizes the image, and takes a grey from it. The filters ignore that, and 32 bits then go further.
func (d *detector) scalePixels(original []float64, grey float64, from, to stages.Shape) error {
	for i := range d.workers {
		d.workers[i].scaler = nil
	}
	return d.each(to.Height, bandRows, func(worker, top, bottom int) {
		w := d.worker(worker)
		var band []float64
		if from == to {
			band = original[top*to.Width : bottom*to.Width]
		} else {
			if w.scaler == nil {
				w.scaler = resample.NewScaler[float64](from.Height, from.Width, to.Height, to.Width, "stretch")
			}
			w.scaled = slice.Resize(w.scaled, (bottom-top)*to.Width)
			band = w.scaled
			w.scaler.ScaleRows(band, original, top, bottom)
		}
		pixels := d.pixels[top*to.Width:][:len(band)]
		for i, pixel := range band {
			pixels[i] = float32(pixel - grey)
		}
	})
}

// score fills a layer with the best template's score at each place: the authors' SUM2.
func (d *detector) score(l *layer) error {
	ones := len(d.inUse) * d.planeSize() // adds the highest score, from which peaks count down
	slice.Fill(d.planes[ones:][:l.columns], 1)
	h, unmoved := d.radius(), []int{0}
	return d.each(l.rows, bandRows, func(_, from, to int) {
		var sums []float32
		for n, s := range d.sought {
			starts := make([]int, len(s.elements), len(s.elements)+1)
			weights := make([]float32, len(s.elements), len(s.elements)+1)
			for i, e := range s.elements {
				starts[i] = slices.Index(d.inUse, e.K)*d.planeSize() + (from+e.Y-h)*d.pitch + e.X - h
				weights[i] = float32(e.Weight)
			}
			starts = append(starts, ones)
			weights = append(weights, float32(d.highestScore(s.elements)))
			for y := from; y < to; y++ {
				if n == 0 {
					l.begin(y, kernel.SumLargest(l.row(y), d.planes, starts, weights, unmoved))
				} else {
					sums = slice.Resize(sums, l.columns)
					l.offer(y, n, sums, kernel.SumLargest(sums, d.planes, starts, weights, unmoved))
				}
				for i := range s.elements {
					starts[i] += d.pitch
				}
			}
		}
	})
}
