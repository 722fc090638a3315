package activebasis

import (
	"context"
	"math"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/internal/kernel"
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
	rowHighs  []float32 // the highest value in each row of each map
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
	f.reachable.rows = f.reachable.rows.within(m.Height)
	f.reachable.columns = f.reachable.columns.within(m.Width)
	f.moves = newMoves(f.layout, m.Shift, m.Turn)
	return f
}

func (f *features) allocate(ctx context.Context, w *stages.Work) (err error) {
	what := "the features of " + stages.Counted(f.count, "image")
	f.values, err = stages.Make[float32](ctx, w, what, f.count, f.layout.size())
	if err != nil {
		return err
	}
	f.rowHighs, err = stages.Make[float32](ctx, w, what, f.count, f.layout.oneColumn().size())
	if err != nil {
		return err
	}
	return touch(together(ctx, w), f.values)
}

// extract computes the features of the images at the given positions.
func (f *features) extract(ctx context.Context, w *stages.Work, images *stages.Images, positions []int) (err error) {
	if err := f.allocate(ctx, w); err != nil {
		return err
	}
	f.blanks, err = eachEnergies(ctx, w, f.Settings, images, positions,
		func(_, i int, e energies) { f.fill(i, e) })
	return err
}

// fill writes map i, for an image that has these energies.
func (f *features) fill(i int, e energies) {
	values, highs := f.of(i), f.rowHighsOf(i)
	f.fillMargins(values)
	slice.Fill(highs, f.nothing)
	interior := f.grid(0)
	first, columns := interior.columns.from, interior.columns.len()
	for k := range f.Orientations {
		f.saturate(e.spare, e.values[k*len(e.factors):], e.factors)
		for y := interior.rows.from; y < interior.rows.to; y++ {
			row := values[f.layout.index(y, first, k):][:columns]
			highs[f.layout.oneColumn().index(y, 0, k)] = copyWithLargest(row, e.spare[interior.index(y, first, 0):])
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

// saturate turns energies into features.
func (f *features) saturate(dst []float32, energies, factors []float64) {
	curve := kernel.Saturation{Noise: roundingNoise, Ceiling: f.ceiling()}
	if f.Mode == correlation {
		curve.Root(dst, energies, factors)
		return
	}
	// A faint feature must not round to nothing, which inhibits nothing.
	curve.Least = f.feature(math.Nextafter32(f.nothing, 0))
	curve.Tanh(dst, energies, factors)
}

// of returns the map of image i.
func (f *features) of(i int) []float32 { return f.values[i*f.layout.size():][:f.layout.size()] }

func (f *features) rowHighsOf(i int) []float32 {
	size := f.layout.oneColumn().size()
	return f.rowHighs[i*size:][:size]
}

// feature returns the feature that a map's value stands for.
func (f *features) feature(value float32) float64 { return float64(value) - float64(f.nothing) }
