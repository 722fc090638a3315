package activebasis

import (
	"context"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/internal/slice"
)

// leastOverlap is the overlap at which one element blocks another.
const leastOverlap = 0.1

// overlapFinder is one thread's memory for working out overlaps. New pages take longer to get than to fill.
type overlapFinder struct {
	settings             Settings
	gabors               []gabor
	side                 int // of image
	bank                 *bank
	total, energy, image []float64
}

func newOverlapFinder(s Settings, gabors []gabor) *overlapFinder {
	side := 6*s.radius() + 2
	f := &overlapFinder{settings: s, gabors: gabors, side: side, bank: newBank(s, gabors, side, side)}
	f.total = make([]float64, f.bank.size())
	f.energy = make([]float64, f.bank.size())
	f.image = make([]float64, side*side)
	return f
}

// overlaps returns how much an element of orientation k overlaps each element near it: the inner product of each
// of its two filters with each of the other's, squared and added up. The map is laid out by the grid, whose centre is
// 0, 0. It lasts until the next call.
func (f *overlapFinder) overlaps(ctx context.Context, k int) ([]float64, grid, error) {
	// That sum is the energy of an image of the cosine filter, plus that of an image of the sine filter.
	h := f.settings.radius()
	clear(f.total)
	for _, taps := range [][]float64{f.gabors[k].cosine, f.gabors[k].sine} {
		for i := range 2*h + 1 {
			copy(f.image[(2*h+i)*f.side+2*h:], taps[i*(2*h+1):][:2*h+1])
		}
		if _, err := f.bank.energy(ctx, f.energy, f.image); err != nil {
			return nil, grid{}, err
		}
		for i, value := range f.energy {
			f.total[i] += value
		}
	}
	near := span{-2 * h, 2*h + 1}
	return f.total, grid{f.settings.Orientations, near, near}, nil
}

// footprint is what an element blocks, as stretches of rows.
type footprint []stretch

// stretch is some places in a row, measured from an element.
type stretch struct {
	k, dy int
	dx    span
}

// newFootprints returns the footprint of each orientation.
func newFootprints(ctx context.Context, w *stages.Work, s Settings) ([]footprint, error) {
	gabors := newGabors(s)
	footprints := make([]footprint, s.Orientations)
	finders := make([]*overlapFinder, w.Threads())
	err := w.Each(ctx, len(footprints), 1, func(worker, k, _ int) error {
		if finders[worker] == nil {
			finders[worker] = newOverlapFinder(s, gabors)
		}
		overlap, near, err := finders[worker].overlaps(ctx, k)
		for other := range near.orientations {
			for dy := near.rows.from; dy < near.rows.to; dy++ {
				for dx := near.columns.from; dx < near.columns.to; dx++ {
					from := dx
					for dx < near.columns.to && overlap[near.index(dy, dx, other)] >= leastOverlap {
						dx++
					}
					if dx > from {
						footprints[k] = append(footprints[k], stretch{other, dy, span{from, dx}})
					}
				}
			}
		}
		return err
	})
	return footprints, err
}

// erase sets to nothing all that an element at y, x blocks in a map.
func (p footprint) erase(values []float32, g grid, y, x int, nothing float32) {
	four := [4]float32{nothing, nothing, nothing, nothing}
	for _, r := range p {
		from, to := max(x+r.dx.from, g.columns.from), min(x+r.dx.to, g.columns.to)
		if from >= to || !g.rows.holds(y+r.dy) {
			continue
		}
		run := values[g.index(y+r.dy, from, r.k):][:to-from]
		if len(run) < len(four) {
			slice.Fill(run, nothing)
			continue
		}
		*(*[4]float32)(run[len(run)-4:]) = four
		for ; len(run) > 4; run = run[4:] {
			*(*[4]float32)(run) = four
		}
	}
}
