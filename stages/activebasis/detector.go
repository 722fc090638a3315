package activebasis

import (
	"cmp"
	"math"
	"slices"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/internal/kernel"
	"github.com/xp/xp/stages/internal/resample"
	"github.com/xp/xp/stages/internal/slice"
)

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
	layers   []layer   // one for each scale
	room     []float32 // for the layers' scores, the pixels and the planes

	// These belong to the scale that is being searched.
	tiling
	pixels   []float32
	planes   []float32 // one for each orientation in use
	totals   []float64 // of each tile's energies
	contrast []float64 // for local normalisation, row by row
	factors  []float32 // a plane of what the energies are multiplied by, or one tile that serves for all
}

// detectorThread is what each thread of a detector has to itself.
type detectorThread struct {
	filter   *tileFilter
	scaler   *resample.Scaler[float64]
	scaled   []float64 // a band of pixels
	tile     []float32
	band     []float32 // of features
	partSums []float32
	sums     []float32 // a row of scores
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
	if err := d.makeRoom(image.Shape); err != nil {
		return found, err
	}
	grey := middleGrey(original)
	for _, l := range d.largestFirst() {
		if l.rows == 0 {
			continue
		}
		if err := d.findPeaks(original, grey, image.Shape, scaledShape(image.Shape, l.scale)); err != nil {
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

// largestFirst returns the layers in the order in which the threads' memory need grow only once.
func (d *detector) largestFirst() []*layer {
	layers := make([]*layer, len(d.layers))
	for i := range layers {
		layers[i] = &d.layers[i]
	}
	slices.SortFunc(layers, func(a, b *layer) int { return cmp.Compare(b.scale, a.scale) })
	return layers
}

// middleGrey returns the mean of a sample of the pixels.
func middleGrey(pixels []float64) float64 {
	const apart = 61
	var total, count float64
	for i := 0; i < len(pixels); i += apart {
		total += pixels[i]
		count++
	}
	return total / count
}

func scaledShape(image stages.Shape, scale float64) stages.Shape {
	image.Height = int(math.Round(scale * float64(image.Height)))
	image.Width = int(math.Round(scale * float64(image.Width)))
	return image
}

func (s *search) tilingOf(scaled stages.Shape) tiling {
	return newTiling(s.interior(scaled.Height), s.interior(scaled.Width), s.bank.tileHeight, s.Shift)
}

// makeRoom lays out the layers of an image, and finds memory for them and for its largest scale.
// One piece of memory takes far fewer page faults than several small ones.
func (d *detector) makeRoom(image stages.Shape) error {
	scores := 0
	for i, scale := range d.in.Scales {
		l := &d.layers[i]
		l.reset(d.model, scale, image, scaledShape(image, scale), len(d.sought))
		scores += l.rows * l.columns
	}
	if scores == 0 {
		return nil
	}
	largest := scaledShape(image, slices.Max(d.in.Scales))
	planes := len(d.inUse) * d.tilingOf(largest).planeSize()
	had := cap(d.room)
	d.room = enlarge(d.room, planes+largest.Size()+scores)

	rest := d.room
	take := func(n int) []float32 {
		taken := rest[:n]
		rest = rest[n:]
		return taken
	}
	d.planes = take(planes)
	d.pixels = take(largest.Size())
	for i := range d.layers {
		l := &d.layers[i]
		l.scores = take(l.rows * l.columns)
	}
	if cap(d.room) == had {
		return nil
	}
	return touch(d.each, d.room)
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
	const rowsAtOnce = 16
	return d.each(l.rows, rowsAtOnce, func(worker, from, to int) {
		for top := from; top < to; top += rowsAtOnce {
			for n := range d.sought {
				d.scoreRows(d.worker(worker), l, n, span{top, min(top+rowsAtOnce, to)})
			}
		}
	})
}

// scoreRows offers a layer the scores of sought template n along some rows.
//
// A processor fetches ahead along only a few runs of memory at a time. So the elements are added up in small parts,
// over one long run that covers all the rows, and then the parts are.
func (d *detector) scoreRows(w *detectorThread, l *layer, n int, rows span) {
	const elementsAtOnce = 8
	elements, h := d.sought[n].elements, d.radius()
	run := (rows.len()-1)*d.pitch + l.columns
	parts := (len(elements) + elementsAtOnce - 1) / elementsAtOnce
	w.partSums = slice.Resize(w.partSums, parts*run+l.columns)
	for part := range parts {
		starts, weights := make([]int, 0, elementsAtOnce), make([]float32, 0, elementsAtOnce)
		for _, e := range elements[part*elementsAtOnce : min((part+1)*elementsAtOnce, len(elements))] {
			starts = append(starts, slices.Index(d.inUse, e.K)*d.planeSize()+(rows.from+e.Y-h)*d.pitch+e.X-h)
			weights = append(weights, float32(e.Weight))
		}
		kernel.SumLargest(w.partSums[part*run:][:run], d.planes, starts, weights, justZero)
	}

	// Peaks count down from the ceiling, so one more row adds the highest score that there can be.
	slice.Fill(w.partSums[parts*run:], float32(d.highestScore(elements)))
	terms := newRuns(parts+1, run)
	w.sums = slice.Resize(w.sums, l.columns)
	for y := rows.from; y < rows.to; y++ {
		if n == 0 {
			l.begin(y, terms.addUp(l.row(y), w.partSums, parts+1))
		} else {
			l.offer(y, n, w.sums, terms.addUp(w.sums, w.partSums, parts+1))
		}
		for part := range parts {
			terms.starts[part] += d.pitch
		}
	}
}
