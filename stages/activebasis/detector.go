package activebasis

import (
	"cmp"
	"math"
	"slices"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/internal/resample"
)

// bandRows is how many rows a thread takes at a time.
const bandRows = 32

// detector searches one image at a time, and keeps its memory for the next.
//
// At each scale it filters the image into a plane of energies for each orientation, overwrites those with peaks, and
// adds up each template's peaks. The planes are too large for a processor's cache, so they are written as seldom as can
// be. That is twice, since no energy can be normalised until the mean of them all is known.
type detector struct {
	*search
	each    loop // on all threads, or on the caller's alone
	threads []detectorThread

	original []float64 // room for the image's own pixels
	layers   []layer   // one for each scale
	room     []float32 // for the layers' scores, the pixels and the planes

	// These belong to the scale that is being searched.
	tiling
	pixels   []float32 // scaled, less the middle grey
	planes   []float32 // one for each orientation in use
	totals   []float64 // of each tile's energies
	contrast []float64 // with a window, row by row: each place's total energy, and then its factor
	factors  []float32 // a plane of what the energies are multiplied by, or one tile that serves for all
}

// detectorThread is what each thread of a detector has to itself.
type detectorThread struct {
	filter   *tileFilter
	scaler   *resample.Scaler[float64]
	scaled   []float64 // a band of pixels
	oneTile  []float32 // of summed energies, or of features
	band     []float32 // of features, for slide
	partSums []float32 // for scoreRows
	sums     []float32 // a row of scores
}

func (s *search) newDetector(each loop, threads int) *detector {
	return &detector{
		search:  s,
		each:    each,
		threads: make([]detectorThread, threads),
		layers:  make([]layer, len(s.in.Scales)),
	}
}

// thread returns what a worker has to itself, and sets that up when it is first asked for.
func (d *detector) thread(worker int) *detectorThread {
	own := &d.threads[worker]
	if own.filter == nil {
		own.filter = d.bank.newFilter()
		own.oneTile = make([]float32, d.bank.tileSize())
	}
	return own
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
	if withMap { // first, since picking the boxes spoils the scores
		found.scoreMap, err = scoreMapOf(d.each, d.layers, image.Shape)
	}
	found.finds = pickBoxes(d.layers, d.in.Top, d.in.Overlap)
	return found, err
}

// largestFirst returns the layers from the largest scale down, so that the threads' buffers grow only once.
func (d *detector) largestFirst() []*layer {
	layers := make([]*layer, len(d.layers))
	for i := range layers {
		layers[i] = &d.layers[i]
	}
	slices.SortFunc(layers, func(a, b *layer) int { return cmp.Compare(b.scale, a.scale) })
	return layers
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
	needed := planes + largest.Size() + scores
	isNew := needed > cap(d.room)
	d.room = enlarge(d.room, needed)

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
	if !isNew {
		return nil
	}
	return touch(d.each, d.room)
}
