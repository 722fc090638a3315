package activebasis

import (
	"context"
	"math"
	"slices"
	"sort"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/internal/region"
	"github.com/xp/xp/stages/internal/slice"
)

const bins = 30 // of features, from 0 to the saturation

// naturalBackground is how many in 10,000 features of natural images fall in each bin. It is fitted to the table of
// means and normalising constants that the authors' programs store.
var naturalBackground = []float64{
	4685, 1222, 811, 593, 452, 352, 277, 222, 181, 149, 123, 103, 89, 76, 67,
	59, 52, 47, 42, 38, 35, 33, 31, 29, 28, 28, 29, 29, 32, 86,
}

// poolBackground counts the features of some images by bin.
func poolBackground(ctx context.Context, w *stages.Work, s Settings, images *stages.Images) ([]float64, error) {
	if err := region.NeedRectangles("background", images); err != nil {
		return nil, err
	}
	if least := 2*s.radius() + 2; images.Count > 0 && min(images.Height, images.Width) < least {
		return nil, stages.BadSetting("background",
			"background images of %d×%d are too small: scale %v needs at least %d×%d; "+
				"enlarge them with a resize stage, or lower scale", images.Height, images.Width, s.Scale, least, least)
	}
	if err := w.Reserve(ctx, "the list of background images", 8*float64(images.Count)); err != nil {
		return nil, err
	}
	counts := make([][bins]int, w.Threads())
	blanks, err := eachEnergies(ctx, w, s, images, slice.UpTo(images.Count), func(worker, _ int, e energies) {
		for plane := range slices.Chunk(e.values, len(e.factors)) {
			for i, energy := range plane {
				counts[worker][min(int(sigmoid(normalized(energy, e.factors[i]))*bins/saturation), bins-1)]++
			}
		}
	})
	if err == nil && blanks == images.Count {
		return nil, stages.BadSetting("background",
			"the background has no image that is not blank; give photographs, or leave it out to use the built-in one")
	}
	pooled := make([]float64, bins)
	for _, own := range counts {
		for bin, count := range own {
			pooled[bin] += float64(count)
		}
	}
	return pooled, err
}

// tilt is the background distribution q(z) tilted to q(z)·exp(weight·z)/Z.
type tilt struct{ weight, mean, logZ float64 }

// tilts is a table of them by rising weight, and so by rising mean.
type tilts [50]tilt

func newTilts(background []float64) *tilts {
	table, count := new(tilts), sum(background)
	for i := range table {
		weight := float64(i) / 10
		var mass, moment float64
		for bin, share := range background {
			z := float64(bin) * saturation / bins
			density := share / count * math.Exp(weight*z)
			mass, moment = mass+density, moment+density*z
		}
		table[i] = tilt{weight, moment / mass, math.Log(mass)}
	}
	return table
}

// withMean interpolates the tilt that has that mean, or returns the nearer end of the table.
func (t *tilts) withMean(mean float64) tilt {
	above := sort.Search(len(t), func(i int) bool { return t[i].mean > mean })
	if above == 0 || above == len(t) {
		return t[max(above-1, 0)]
	}
	low, high := t[above-1], t[above]
	share := (mean - low.mean) / (high.mean - low.mean)
	return tilt{low.weight + share*(high.weight-low.weight), mean, low.logZ + share*(high.logZ-low.logZ)}
}

// weigh gives elements the weights of likelihood mode.
func (t *tilts) weigh(elements []element) {
	for i := range elements {
		tilted := t.withMean(elements[i].Mean)
		elements[i].Weight, elements[i].LogZ = tilted.weight, tilted.logZ
	}
}

// weighByMeans gives elements the weights of correlation mode: their means, as a vector of length 1.
func weighByMeans(elements []element) {
	weights := make([]float64, len(elements))
	for i, e := range elements {
		weights[i] = e.Mean
	}
	toUnitLength(weights)
	for i := range elements {
		elements[i].Weight = weights[i]
	}
}
