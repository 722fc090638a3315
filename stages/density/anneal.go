package density

import (
	"context"
	"math"
	"math/rand/v2"
)

// These were tuned on patches of MNIST and Fashion-MNIST from 5×5 to 12×12, over many seeds.
const (
	annealRounds    = 8
	roundBatches    = 300
	batchPerSide    = 96 // patches in a batch, for each pixel along the side of a square patch
	firstRate       = 1.5
	momentum        = 0.95
	annealSmoothing = 0x1p-6
)

// anneal follows the relative gradient of small batches, at a rate that falls to 0. Each round is one step of the fit.
// The rate starts near the most that is stable, so a round may go astray; it is then undone, and the rate halved.
func (f *laplaceFit) anneal(ctx context.Context, random *rand.Rand, rounds int, rate float64) error {
	size, batches := f.w.Rows, rounds*roundBatches
	astray := f.history[0].LogLikelihood - float64(size)
	a := newAnnealer(f, random)
	f.work.Expect(2 * batches) // the polish takes about as long
	for round := range rounds {
		before := clone(f.w)
		for batch := range roundBatches {
			left := float64(batches-round*roundBatches-batch) / float64(batches)
			if err := a.step(ctx, rate*left*left); err != nil {
				return err
			}
			f.work.Advance(1)
		}
		m, err := f.all(ctx, f.w, annealSmoothing, nothing)
		if err != nil {
			return err
		}
		if f.logLikelihood(m.magnitude) > astray {
			f.recordStep(m.magnitude)
			continue
		}
		f.w = before
		rate /= 2
		a = newAnnealer(f, random)
		f.record(f.history[f.steps()].LogLikelihood, f.encoder())
	}
	return nil
}

// annealer takes steps with Nesterov's momentum.
type annealer struct {
	*laplaceFit
	random          *rand.Rand
	first, count    int // the patches of the next batch
	velocity, spare square
	means           means // of the latest batch
}

func newAnnealer(f *laplaceFit, random *rand.Rand) *annealer {
	size := f.w.Rows
	count := min(int(batchPerSide*math.Sqrt(float64(size))), f.x.Rows)
	return &annealer{
		laplaceFit: f, random: random, count: count,
		velocity: zeros(size), spare: zeros(size), means: means{statistic: zeros(size)},
	}
}

func (a *annealer) step(ctx context.Context, rate float64) error {
	if a.first+a.count > a.x.Rows {
		a.first = a.random.IntN(min(a.count, a.x.Rows-a.count+1))
	}
	if err := a.pass(ctx, &a.means, a.w, annealSmoothing, slopes, a.first, a.count); err != nil {
		return err
	}
	a.first += a.count

	// A rare pixel is missing from most batches, which would let its filter grow without end, and huge in the others,
	// which would throw it far off. So changes are limited, and so are the rows of W: at a maximum, the length of one
	// is rms z / mean |z|, which lies between 1 and the root of the number of patches.
	change := a.means.ascent()
	limitRows(change, 0, 1)
	accelerate(change.Data, a.velocity.Data, rate)
	err := a.move(ctx, a.spare, a.w, change)
	a.w, a.spare = a.spare, a.w
	limitRows(a.w, 1, math.Sqrt(float64(a.x.Rows)/a.share))
	return err
}

// accelerate adds an ascent to the velocity, and replaces it with the change to make.
func accelerate(ascent, velocity []float64, rate float64) {
	velocity = velocity[:len(ascent)]
	for i, slope := range ascent {
		share := float64((1 - momentum) * slope)
		speed := float64(momentum*velocity[i]) + share
		velocity[i] = speed
		ascent[i] = rate * (float64(momentum*speed) + share)
	}
}

// limitRows scales each row whose length is out of bounds.
func limitRows(m square, shortest, longest float64) {
	for i := range m.Rows {
		row := m.Row(i)
		length := math.Sqrt(dot(row, row))
		if length > longest || length < shortest && length > 0 {
			scale(row, max(shortest, min(length, longest))/length)
		}
	}
}
