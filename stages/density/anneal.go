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
	leastBatch      = 480
	batchPerPixel   = 6
	momentum        = 0.9
	annealSmoothing = 0x1p-6
)

// anneal follows the relative gradient of random batches, with Nesterov's momentum, at a rate that falls from 1 to 0.
// Each round is one step of the fit.
func (f *laplaceFit) anneal(ctx context.Context, random *rand.Rand, rounds int) error {
	size, batches := f.w.Rows, rounds*roundBatches
	count := min(max(leastBatch, batchPerPixel*size), f.x.Rows)
	f.work.Expect(batches)
	velocity, spare, first := zeros(size), zeros(size), 0
	for batch := range batches {
		if first+count > f.x.Rows {
			first = random.IntN(min(count, f.x.Rows-count+1))
		}
		m, err := f.pass(ctx, f.w, annealSmoothing, slopes, first, count)
		if err != nil {
			return err
		}
		first += count

		// A rare pixel is missing from most batches, which would let its filter grow without end, and huge in the others,
		// which would throw it far off. So changes are limited, and so are the rows of W: at a maximum, the length of one
		// is rms z / mean |z|, which lies between 1 and the root of the number of patches.
		change := m.ascent()
		limitRows(change, 0, 1)
		for i, ascent := range change.Data {
			share := float64((1 - momentum) * ascent)
			velocity.Data[i] = float64(momentum*velocity.Data[i]) + share
			change.Data[i] = float64(momentum*velocity.Data[i]) + share
		}
		left := float64(batches-batch) / float64(batches)
		scale(change.Data, left*left)
		if err := f.move(ctx, spare, f.w, change); err != nil {
			return err
		}
		f.w, spare = spare, f.w
		limitRows(f.w, 1, math.Sqrt(float64(f.x.Rows)/f.share))

		if (batch+1)%roundBatches == 0 {
			if m, err = f.all(ctx, f.w, annealSmoothing, nothing); err != nil {
				return err
			}
			f.recordStep(m.magnitude)
		}
		f.work.Advance(1)
	}
	return nil
}

// limitRows scales each row whose length is out of bounds.
func limitRows(m square, shortest, longest float64) {
	for i := range m.Rows {
		row := m.Row(i)
		if length := math.Sqrt(dot(row, row)); length > longest || length < shortest && length > 0 {
			scale(row, max(shortest, min(length, longest))/length)
		}
	}
}
