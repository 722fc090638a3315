package density

import (
	"context"
	"math"
	"slices"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/internal/matrix"
)

// Sums over patches are kept in at most this many parts, which are joined in order.
const mostParts = 32

// patches reads images as the model sees them: rows of pixels from 0 to 1, less the mean if there is one.
type patches struct {
	*stages.Images
	mean []float64
}

// inside lists the pixels of the patches' shape, which are the model's variables.
func (p patches) inside() []int { return p.Mask().Pixels(p.Images.Size()) }

// Size returns the number of variables.
func (p patches) Size() int {
	if p.Mask() == nil {
		return p.Images.Size()
	}
	return len(p.inside())
}

// read returns the patches from ≤ i < to, in *buffer. With skipBlank it leaves out those that are all zeros.
func (p patches) read(buffer *[]float64, from, to int, skipBlank bool) matrix.Matrix[float64] {
	inside := p.inside()
	size, whole := len(inside), p.Images.Size()
	white := float64(p.Levels - 1)
	// The rows may overwrite the pixels, but never one that is still to be read.
	*buffer = slices.Grow((*buffer)[:0], (to-from)*whole)
	rows := (*buffer)[:(to-from)*size]
	count := 0
	for pixels := range slices.Chunk(p.ReadFloats(buffer, from, to), whole) {
		if skipBlank && p.mean == nil && !slices.ContainsFunc(pixels, func(pixel float64) bool { return pixel != 0 }) {
			continue
		}
		row := rows[count*size:][:size]
		for i, pixel := range inside {
			row[i] = pixels[pixel] / white
		}
		addScaled(row, -1, p.mean)
		count++
	}
	return matrix.Of(rows, count, size)
}

const batchRows = 256

// partRows returns how many patches make one part of a sum.
func (p patches) partRows() int { return max(8*batchRows, ceilDivide(p.Count, mostParts)) }

// batch is some of the patches that are not blank, with one worker's means to multiply them.
type batch struct {
	*matrix.Multiplier[float64]
	part   int
	x      matrix.Matrix[float64]
	buffer []float64
	coded  []float64
}

// encode returns the batch's codes, a row for each patch.
func (b *batch) encode(ctx context.Context, encoder square) (matrix.Matrix[float64], error) {
	b.coded = slices.Grow(b.coded[:0], len(b.x.Data))
	z := matrix.Of(b.coded, b.x.Rows, b.x.Columns)
	return z, b.Multiply(ctx, matrix.Set, z, b.x, encoder.T())
}

// each visits every patch that is not blank, since blank ones add nothing to any sum. The batches of one part come in
// order.
func (p patches) each(ctx context.Context, w *stages.Work, visit func(*batch) error) error {
	batches := make([]*batch, w.Threads())
	return w.Each(ctx, p.Count, p.partRows(), func(worker, from, to int) error {
		if batches[worker] == nil {
			batches[worker] = &batch{Multiplier: matrix.NewMultiplier[float64](nil)}
		}
		b := batches[worker]
		for b.part = from / p.partRows(); from < to && ctx.Err() == nil; from += batchRows {
			b.x = p.read(&b.buffer, from, min(from+batchRows, to), true)
			if err := visit(b); err != nil {
				return err
			}
		}
		return nil
	})
}

// average returns the mean over the patches of the given number of values, whose sums add builds up.
func (p patches) average(
	ctx context.Context, w *stages.Work, values int, add func(b *batch, sums []float64) error,
) ([]float64, error) {
	sums, err := stages.Make[float64](ctx, w, "the sums over the patches", ceilDivide(p.Count, p.partRows()), values)
	if err != nil {
		return nil, err
	}
	err = p.each(ctx, w, func(b *batch) error { return add(b, sums[b.part*values:][:values]) })
	total := make([]float64, values)
	for part := range slices.Chunk(sums, values) {
		addScaled(total, 1, part)
	}
	for i := range total {
		total[i] /= float64(p.Count)
	}
	return total, err
}

// centered returns the patches less each pixel's mean.
func (p patches) centered(ctx context.Context, w *stages.Work) (patches, error) {
	mean, err := p.average(ctx, w, p.Size(), func(b *batch, sums []float64) error {
		for i := range b.x.Rows {
			addScaled(sums, 1, b.x.Row(i))
		}
		return nil
	})
	return patches{p.Images, mean}, err
}

// moments is what one pass tells of the patches.
type moments struct {
	second square // C, the mean of x·xᵀ
	filled []int  // by part: how many patches are not blank
}

func (p patches) moments(ctx context.Context, w *stages.Work) (moments, error) {
	size, filled := p.Size(), make([]int, mostParts)
	second, err := p.average(ctx, w, size*size, func(b *batch, sums []float64) error {
		filled[b.part] += b.x.Rows
		return b.Gram(ctx, matrix.Add, matrix.Of(sums, size, size), b.x)
	})
	if err != nil {
		return moments{}, err
	}
	return moments{matrix.Of(second, size, size), filled}, nil
}

func (m moments) filledCount() (count int) {
	for _, n := range m.filled {
		count += n
	}
	return count
}

// codeSizes has the mean magnitude and the mean square of each entry of the code.
type codeSizes struct{ magnitudes, squares []float64 }

func (p patches) codeSizes(ctx context.Context, w *stages.Work, encoder square) (codeSizes, error) {
	size := p.Size()
	means, err := p.average(ctx, w, 2*size, func(b *batch, sums []float64) error {
		z, err := b.encode(ctx, encoder)
		magnitudes, squares := sums[:size], sums[size:][:size]
		for code := range slices.Chunk(z.Data, size) {
			for i, value := range code {
				magnitudes[i] += math.Abs(value)
				squares[i] += float64(value * value)
			}
		}
		return err
	})
	if err != nil {
		return codeSizes{}, err
	}
	return codeSizes{means[:size], means[size:]}, nil
}

// sparsity returns mean |z| / rms z, averaged over the entries of the code.
func (c codeSizes) sparsity() (sum float64) {
	for i, magnitude := range c.magnitudes {
		sum += magnitude / math.Sqrt(c.squares[i])
	}
	return sum / float64(len(c.magnitudes))
}
