package density

import (
	"context"
	"math"
	"math/rand/v2"

	"github.com/xp/xp/stages/internal/matrix"
)

// laplaceFit is the fast method for the Laplace prior, whose likelihood has many local maxima. Noisy steps on a few
// patches at a time find a good one cheaply (anneal), and quasi-Newton steps on all of them climb to its top (polish).
type laplaceFit struct {
	*sample
	trace
	w          square
	offset     float64 // L, less ln |det W| and the mean of Σ |zᵢ|
	multiplier *matrix.Multiplier[float64]
}

// newLaplaceFit starts from the normal prior's solution, which is the sample's basis.
func newLaplaceFit(ctx context.Context, s *sample) (*laplaceFit, error) {
	size := s.basis.Rows
	f := &laplaceFit{
		sample:     s,
		w:          identity(size),
		offset:     logDeterminant(s.basis) - float64(size)*math.Ln2,
		multiplier: matrix.NewMultiplier[float64](s.work),
	}
	return f, f.rescale(ctx)
}

func fitLaplace(ctx context.Context, s *sample, random *rand.Rand, until limits) (*trace, error) {
	f, err := newLaplaceFit(ctx, s)
	if err != nil {
		return nil, err
	}
	if err := f.anneal(ctx, random, min(until.steps, annealRounds), firstRate); err != nil {
		return nil, err
	}
	f.w = inPixelOrder(f.w)
	// A sharper corner is closer to |z|, but its steps are shorter.
	for _, smoothing := range []float64{0x1p-7, 0x1p-10} {
		if err := f.polish(ctx, smoothing, until); err != nil {
			return nil, err
		}
	}
	return &f.trace, nil
}

// rescale gives each entry of the code a mean magnitude of 1, which is the best scale for its filter, and records the
// step.
func (f *laplaceFit) rescale(ctx context.Context) error {
	m, err := f.all(ctx, f.w, barelySmoothed, slopes)
	if err != nil {
		return err
	}
	for i := range f.w.Rows {
		scale(f.w.Row(i), 1/m.statistic.At(i, i))
	}
	f.recordStep(float64(f.w.Rows))
	return nil
}

// move sets to = from + change·from.
func (f *laplaceFit) move(ctx context.Context, to, from, change square) error {
	copy(to.Data, from.Data)
	return f.multiplier.Multiply(ctx, matrix.Add, to, change, from)
}

// logLikelihood returns L at the present W, whose codes have that mean of Σ |zᵢ|.
func (f *laplaceFit) logLikelihood(magnitude float64) float64 {
	return f.offset + logDeterminant(f.w) - magnitude
}

func (f *laplaceFit) recordStep(magnitude float64) {
	f.record(f.logLikelihood(magnitude), times(f.w, f.basis))
}
