package activebasis

import (
	"context"
	"slices"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/internal/slice"
)

const (
	blankEnergy   = 1e-6 // an image whose mean energy is no higher, with pixels from 0 to 255, is blank
	leastContrast = 0.01 // local normalisation never divides by less than this share of an image's highest contrast
	roundingNoise = 1e-8 // normalised energies below this count as 0
)

// energies is an image's energies, with what normalises them. Their product is the authors' SUM1 map.
type energies struct {
	values  []float64 // by orientation, then row and column of the interior
	factors []float64 // by row and column
	spare   []float32 // room for one orientation's features
}

// normalized returns one normalised energy.
func normalized(energy, factor float64) float64 {
	if r := energy * factor; r >= roundingNoise {
		return r
	}
	return 0
}

// eachEnergies calls use with the energies of the images at the given positions, which are its own until it returns.
// It returns the number of blank images.
func eachEnergies(
	ctx context.Context, w *stages.Work, s Settings, images *stages.Images, positions []int,
	use func(worker, i int, e energies),
) (int, error) {
	b := newBank(s, newGabors(s), images.Height, images.Width)
	workers := min(w.Threads(), len(positions))
	bytes := 8 * float64(workers) * (float64(b.size()) + 5*float64(images.Size()))
	if err := w.Reserve(ctx, "filtering the images", bytes); err != nil {
		return 0, err
	}
	type scratch struct {
		energies
		pixels []float64
		blanks int
	}
	scratches := make([]scratch, w.Threads())
	err := w.Each(ctx, len(positions), 1, func(worker, i, _ int) error {
		own := &scratches[worker]
		if own.values == nil {
			places := b.rows * b.columns
			own.energies = energies{make([]float64, b.size()), make([]float64, places), make([]float32, places)}
		}
		total, err := b.energy(ctx, own.values, images.ReadFloats(&own.pixels, positions[i], positions[i]+1))
		switch mean := total / float64(b.size()); {
		case err != nil:
			return err
		case isBlank(mean, images.Levels):
			clear(own.factors)
			own.blanks++
		case s.windowFits(images.Height, images.Width):
			sumOrientations(own.factors, own.values)
			localFactors(own.factors, s.Orientations, b.rows, b.columns, s.Window)
		default:
			slice.Fill(own.factors, 1/mean)
		}
		use(worker, i, own.energies)
		return nil
	})
	blanks := 0
	for _, own := range scratches {
		blanks += own.blanks
	}
	return blanks, err
}

// isBlank reports whether an image of so many levels, with that mean energy, has no edges.
func isBlank(meanEnergy float64, levels int) bool {
	toBytes := 255 / float64(levels-1)
	return meanEnergy*toBytes*toBytes <= blankEnergy
}

// sumOrientations sets each total to the sum of the energies at its place.
func sumOrientations(totals, energies []float64) {
	clear(totals)
	for plane := range slices.Chunk(energies, len(totals)) {
		for i, energy := range plane {
			totals[i] += energy
		}
	}
}

// windowFits reports whether images of that size are normalised locally.
func (s Settings) windowFits(height, width int) bool {
	return s.Window > 0 && min(height, width) > 2*(s.radius()+s.Window)
}

// localFactors replaces each place's total energy by 1 over the mean energy of the window round it, or of the nearest
// window that fits.
// As in the authors' programs, windows may cover the row and the column of zeros that follow the interior.
func localFactors(totals []float64, orientations, rows, columns, reach int) {
	pitch := columns + 2
	before := make([]float64, (rows+2)*pitch) // the sum above and to the left of each place
	for y := range rows + 1 {
		var along float64
		for x := range columns + 1 {
			if y < rows && x < columns {
				along += totals[y*columns+x]
			}
			before[(y+1)*pitch+x+1] = before[y*pitch+x+1] + along
		}
	}
	side := 2*reach + 1
	count := float64(side * side * orientations)
	means := totals
	for y := range rows {
		top := min(max(y-reach, 0), rows+1-side) * pitch
		bottom := top + side*pitch
		for x := range columns {
			left := min(max(x-reach, 0), columns+1-side)
			total := before[bottom+left+side] - before[bottom+left] - before[top+left+side] + before[top+left]
			means[y*columns+x] = total / count
		}
	}
	least := leastContrast * slices.Max(means)
	for i, mean := range means {
		totals[i] = 1 / max(mean, least)
	}
}
