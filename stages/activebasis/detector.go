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

// bandRunner calls body for bands of so many rows, perhaps on several threads.
type bandRunner func(rows int, body func(from, to int)) error

const bandRows = 32

func together(ctx context.Context, w *stages.Work) bandRunner {
	return func(rows int, body func(from, to int)) error {
		return w.Each(ctx, rows, bandRows, func(_, from, to int) error {
			body(from, to)
			return nil
		})
	}
}

func alone(ctx context.Context) bandRunner {
	return func(rows int, body func(from, to int)) error {
		body(0, rows)
		return ctx.Err()
	}
}

// detector searches one image at a time, and keeps its memory for the next.
type detector struct {
	*search
	each bandRunner

	original, pixels []float64 // the image, and the same scaled
	values           []float32 // its energies, and then its features
	peaks            []float32 // the authors' MAX1
	contrast         []float64 // for local normalisation
	layers           []layer   // one for each scale
}

func (d *detector) searchImage(image *stages.Images, withMap bool) (found findings, err error) {
	original := image.ReadFloats(&d.original, 0, 1)
	if d.layers == nil {
		d.layers = make([]layer, len(d.in.Scales))
	}
	d.makeRoom(image)
	for i, scale := range d.in.Scales {
		scaled := d.at(image, scale)
		l := &d.layers[i]
		l.reset(d.model, scale, image.Shape, scaled)
		if len(l.scores) == 0 {
			continue
		}
		pixels := original
		if scaled.Height != image.Height || scaled.Width != image.Width {
			pixels = d.pixels[:scaled.Height*scaled.Width]
			resample.NewScaler[float64](image.Height, image.Width, scaled.Height, scaled.Width, "stretch").Scale(
				pixels,
				original,
			)
		}
		f := newFeatures(scaled, 1)
		f.values = d.values[:f.layout.size()]
		if err := d.extract(f, pixels, image.Levels); err != nil {
			return found, err
		}
		if err := d.findPeaks(f); err != nil {
			return found, err
		}
		if err := d.score(l, f.reachable); err != nil {
			return found, err
		}
	}
	if withMap {
		found.best = bestScores(d.layers, image.Shape)
	}
	found.finds = pickBoxes(d.layers, d.in.Top, d.in.Overlap)
	return found, nil
}

// at returns the model, for an image of the size that this one has at a scale.
func (d *detector) at(image *stages.Images, scale float64) model {
	scaled := d.model
	scaled.Height = int(math.Round(scale * float64(image.Height)))
	scaled.Width = int(math.Round(scale * float64(image.Width)))
	return scaled
}

// makeRoom allocates once, for the largest scale.
func (d *detector) makeRoom(image *stages.Images) {
	largest := d.at(image, slices.Max(d.in.Scales))
	if largest.Height < d.Height || largest.Width < d.Width {
		return
	}
	d.pixels = enlarge(d.pixels, largest.Height*largest.Width)
	d.values = enlarge(d.values, largest.grid(-d.Shift).size())
	d.peaks = enlarge(d.peaks, largest.grid(0).size())
}

// enlarge returns room for so many numbers, with any content. Its memory is reserved already.
func enlarge[T float32 | float64](room []T, length int) []T {
	if length > cap(room) {
		room = make([]T, length)
		driver.PreferHugePages(pack.Raw(room))
	}
	return room[:length]
}

// extract computes the features of one image, as [features.extract] does, but in place and in bands.
func (d *detector) extract(f *features, pixels []float64, levels int) error {
	b := newBank(f.Settings, d.gabors, f.Height, f.Width)
	interior := f.grid(0)
	rowOf := func(y, k int) []float32 {
		return f.values[f.layout.index(interior.rows.from+y, interior.columns.from, k):][:b.columns]
	}
	totals := make([]float64, b.rows) // added up in order, whatever the bands
	err := d.each(b.rows, func(from, to int) {
		scratch := b.newScratch()
		for y := from; y < to; y++ {
			totals[y] = rowEnergy(b, scratch, pixels, y, func(k int) []float32 { return rowOf(y, k) }, 0)
		}
	})
	if err != nil {
		return err
	}

	mean := sum(totals) / float64(b.size())
	factors, pitch := make([]float64, b.columns), 0 // one row serves all, unless contrast is local
	switch {
	case isBlank(mean, levels):
	case f.windowFits(f.Height, f.Width):
		d.contrast = slice.Resize(d.contrast, b.rows*b.columns)
		factors, pitch = d.contrast, b.columns
		err = d.each(b.rows, func(from, to int) {
			for y := from; y < to; y++ {
				sumOrientations(factors[y*pitch:][:pitch], f.Orientations, func(k int) []float32 { return rowOf(y, k) })
			}
		})
		localFactors(factors, f.Orientations, b.rows, b.columns, f.Window)
	default:
		slice.Fill(factors, 1/mean)
	}
	if err != nil {
		return err
	}

	f.fillMargins(f.values)
	saturate := saturateCorrelation
	if f.Mode == likelihood {
		saturate = saturateLikelihood
	}
	return d.each(b.rows, func(from, to int) {
		rounded := make([]float32, b.columns)
		for y := from; y < to; y++ {
			for x, factor := range factors[y*pitch:][:b.columns] {
				rounded[x] = float32(factor)
			}
			for k := range f.Orientations {
				saturate(rowOf(y, k), rounded)
			}
		}
	})
}

// findPeaks stores the best feature that an element at each place can move to.
func (d *detector) findPeaks(f *features) error {
	g := f.reachable
	return d.each(g.rows.len(), func(from, to int) {
		start, weight := []int{0}, []float32{1}
		for y := g.rows.from + from; y < g.rows.from+to; y++ {
			for k := range g.orientations {
				start[0] = f.layout.index(y, g.columns.from, k)
				kernel.SumLargest(d.peaks[g.index(y, g.columns.from, k):][:g.columns.len()], f.values, start, weight,
					f.moves[k].offsets)
			}
		}
	})
}

// score fills a layer with the best template's score at each place: the authors' SUM2. g lays out the peaks.
func (d *detector) score(l *layer, g grid) error {
	return d.each(l.rows, func(from, to int) {
		sums := make([]float32, l.columns)
		unmoved := []int{0}
		for n, s := range d.sought {
			highest := float32(d.highestScore(s.elements))
			starts := make([]int, len(s.elements))
			weights := make([]float32, len(s.elements))
			for y := from; y < to; y++ {
				for i, e := range s.elements {
					starts[i] = g.index(y+e.Y, e.X, e.K)
					weights[i] = float32(e.Weight)
				}
				kernel.SumLargest(sums, d.peaks, starts, weights, unmoved)
				l.offer(y, n, highest, sums)
			}
		}
	})
}
