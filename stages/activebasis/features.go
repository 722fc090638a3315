package activebasis

import (
	"context"
	"math"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/internal/slice"
)

const (
	saturation = 6  // the sigmoid of likelihood mode levels off here
	threshold  = 16 // correlation mode cuts energies off here
)

func sigmoid(r float64) float64 { return saturation * math.Tanh(r/saturation) }

// ceiling returns the highest that a feature can be.
func (m model) ceiling() float64 {
	if m.Mode == likelihood {
		return saturation
	}
	return math.Sqrt(threshold)
}

// features holds the feature maps of some images.
//
// Each value is the feature less the ceiling, and so at most 0. Elements are chosen among the strongest features, which
// the sigmoid crowds together just below its ceiling. Counted from there, a float32 tells them apart as a float64
// would.
type features struct {
	model
	layout    grid    // the interior, and a margin of nothing for moves to land in
	reachable grid    // every place in the image where a template's element can find a feature
	moves     []moves // by orientation
	nothing   float32 // what stands for a feature of 0
	count     int
	blanks    int // how many of the images are blank
	values    []float32
}

// newFeatures lays out the features of count images. extract computes them.
func newFeatures(m model, count int) *features {
	slack := min(m.TemplateShift, m.Shift)
	f := &features{
		model:     m,
		layout:    m.grid(-m.Shift - slack),
		reachable: m.grid(-slack),
		nothing:   float32(-m.ceiling()),
		count:     count,
	}
	rows, columns := &f.reachable.rows, &f.reachable.columns
	*rows, *columns = span{
		max(rows.from, 0),
		min(rows.to, m.Height),
	}, span{
		max(columns.from, 0),
		min(columns.to, m.Width),
	}
	f.moves = newMoves(f.layout, m.Shift, m.Turn)
	return f
}

func (f *features) allocate(ctx context.Context, w *stages.Work) (err error) {
	f.values, err = stages.Make[float32](ctx, w, "the features of "+stages.Counted(f.count, "image"), f.count,
		f.layout.size())
	return err
}

// extract computes the features of the images at the given positions.
func (f *features) extract(ctx context.Context, w *stages.Work, images *stages.Images, positions []int) (err error) {
	if err := f.allocate(ctx, w); err != nil {
		return err
	}
	f.blanks, err = eachEnergies(ctx, w, f.Settings, images, positions,
		func(_, i int, e energies) { f.fill(f.of(i), e) })
	return err
}

// fill writes the map of an image that has these energies.
func (f *features) fill(values []float32, e energies) {
	f.fillMargins(values)
	interior := f.grid(0)
	first, columns := interior.columns.from, interior.columns.len()
	for k := range f.Orientations {
		for y := interior.rows.from; y < interior.rows.to; y++ {
			row := values[f.layout.index(y, first, k):][:columns]
			f.saturate(row, e.values[interior.index(y, first, k):], e.factors[(y-interior.rows.from)*columns:])
		}
	}
}

// fillMargins sets all of a map but its interior to nothing.
func (f *features) fillMargins(values []float32) {
	interior := f.grid(0)
	done := 0
	for k := range f.Orientations {
		for y := interior.rows.from; y < interior.rows.to; y++ {
			start := f.layout.index(y, interior.columns.from, k)
			slice.Fill(values[done:start], f.nothing)
			done = start + interior.columns.len()
		}
	}
	slice.Fill(values[done:], f.nothing)
}

// saturate turns a row of energies into features.
func (f *features) saturate(dst []float32, energies, factors []float64) {
	energies, factors = energies[:len(dst)], factors[:len(dst)]
	if f.Mode == correlation {
		for x := range dst {
			if r := normalized(energies[x], factors[x]); r < threshold {
				dst[x] = float32(math.Sqrt(r) - math.Sqrt(threshold))
			} else {
				dst[x] = 0
			}
		}
		return
	}
	faintest := math.Nextafter32(f.nothing, 0) // a faint feature must not round to nothing, which inhibits nothing
	for x := range dst {
		dst[x] = f.nothing
		if r := normalized(energies[x], factors[x]); r > 0 {
			dst[x] = max(faintest, float32(sigmoid(r)-saturation))
		}
	}
}

// of returns the map of image i.
func (f *features) of(i int) []float32 { return f.values[i*f.layout.size():][:f.layout.size()] }

// feature returns the feature that a map's value stands for.
func (f *features) feature(value float32) float64 { return float64(value) - float64(f.nothing) }
