package categorize

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/internal/matrix"
)

// ridgeBatch is the number of samples whose products are added up in 32 bits, before they join a sum in 64.
const ridgeBatch = 2048

// ridge predicts each test sample's class by least squares. With x the training samples' [roots], and y a 1 in the column of
// each one's class, the weights minimise |x·weights − y|² + penalty·|weights|², and the class with the highest score wins.
func (p problem) ridge(ctx context.Context, w *stages.Work, penalty float64) ([]int, error) {
	size, rows := float64(p.train.size()), float64(p.train.count)
	side := min(size, rows)
	if err := w.Reserve(ctx, "ridge", 12*side*side+4*max(side, ridgeBatch)*size+16*(max(size, rows)+ridgeBatch)*float64(p.classes)); err != nil {
		return nil, err
	}
	r := &regression{problem: p, work: w, penalty: penalty, singles: matrix.NewMultiplier[float32](w), doubles: matrix.NewMultiplier[float64](w)}
	w.Expect(p.train.count + int(side) + p.test.count)
	fit := r.fitByFeatures
	if rows < size {
		fit = r.fitBySamples
	}
	weights, err := fit(ctx)
	if errors.As(err, new(matrix.SingularError)) {
		return nil, stages.BadSetting("penalty", "a penalty of %g is too small for features that depend on each other as these do; raise it", penalty)
	} else if err != nil {
		return nil, err
	}
	return r.predict(ctx, weights)
}

// regression is a ridge regression under way.
type regression struct {
	problem
	work    *stages.Work
	penalty float64
	singles *matrix.Multiplier[float32]
	doubles *matrix.Multiplier[float64]
	batch   []float32
}

// fitByFeatures solves (xᵀ·x + penalty)·weights = xᵀ·y, and holds only a batch of x at a time.
func (r *regression) fitByFeatures(ctx context.Context) (matrix.Matrix[float32], error) {
	size := r.train.size()
	gram, gramPart := matrix.New[float64](size, size), matrix.New[float32](size, size)
	sums, sumsPart := matrix.New[float64](size, r.classes), matrix.New[float32](size, r.classes)
	for from := 0; from < r.train.count; from += ridgeBatch {
		x, err := r.roots(ctx, r.train, from, ridgeBatch)
		if err != nil {
			return sumsPart, err
		}
		if err := r.singles.Gram(ctx, matrix.Set, gramPart, x); err != nil {
			return sumsPart, err
		}
		if err := r.singles.Multiply(ctx, matrix.Set, sumsPart, x.T(), targets[float32](r.known[from:][:x.Rows], r.classes)); err != nil {
			return sumsPart, err
		}
		addTo(gram, gramPart)
		addTo(sums, sumsPart)
		r.work.Advance(x.Rows)
	}
	return r.solve(ctx, gram, sums)
}

// fitBySamples gives the same weights as xᵀ·(x·xᵀ + penalty)⁻¹·y, a smaller system where there are fewer samples than features.
func (r *regression) fitBySamples(ctx context.Context) (matrix.Matrix[float32], error) {
	rows := r.train.count
	gram, products := matrix.New[float64](rows, rows), matrix.New[float32](rows, rows)
	weights := matrix.New[float32](r.train.size(), r.classes)
	x, err := r.roots(ctx, r.train, 0, rows)
	if err != nil {
		return weights, err
	}
	if err := r.singles.Gram(ctx, matrix.Set, products, x.T()); err != nil {
		return weights, err
	}
	addTo(gram, products)
	r.work.Advance(rows)
	shares, err := r.solve(ctx, gram, targets[float64](r.known, r.classes))
	if err != nil {
		return weights, err
	}
	return weights, r.singles.Multiply(ctx, matrix.Set, weights, x.T(), shares)
}

// solve returns (gram + penalty)⁻¹·b, and spoils both.
func (r *regression) solve(ctx context.Context, gram, b matrix.Matrix[float64]) (matrix.Matrix[float32], error) {
	solution := matrix.New[float32](b.Rows, b.Columns)
	for i := range gram.Rows {
		gram.Set(i, i, gram.At(i, i)+r.penalty)
	}
	if err := r.doubles.Cholesky(ctx, gram); err != nil {
		return solution, err
	}
	err := r.doubles.Solve(ctx, gram, b)
	addTo(solution, b)
	r.work.Advance(gram.Rows)
	return solution, err
}

func (r *regression) predict(ctx context.Context, weights matrix.Matrix[float32]) ([]int, error) {
	predicted := make([]int, 0, r.test.count)
	for from := 0; from < r.test.count; from += ridgeBatch {
		x, err := r.roots(ctx, r.test, from, ridgeBatch)
		if err != nil {
			return nil, err
		}
		scores := matrix.New[float32](x.Rows, r.classes)
		if err := r.singles.Multiply(ctx, matrix.Set, scores, x, weights); err != nil {
			return nil, err
		}
		for i := range x.Rows {
			predicted = append(predicted, slices.Index(scores.Row(i), slices.Max(scores.Row(i))))
		}
		r.work.Advance(x.Rows)
	}
	return predicted, nil
}

// roots returns at most count samples, each scaled to sum 1 and with its square roots taken, which gives it a length of 1.
// They last until the next call.
func (r *regression) roots(ctx context.Context, set samples, first, count int) (matrix.Matrix[float32], error) {
	count = min(count, set.count-first)
	x := matrix.Of(resized(&r.batch, count*set.size()), count, set.size())
	return x, r.work.Each(ctx, count, 64, func(_, from, to int) error {
		var buffer []float64
		for i := from; i < to; i++ {
			vector := set.vector(&buffer, first+i)
			scale, row := 1/max(sum(vector), faintest), x.Row(i)[:len(vector)]
			for c, value := range vector {
				row[c] = float32(math.Sqrt(float64(float32(value * scale))))
			}
		}
		return nil
	})
}

// targets returns a row for each sample, with a 1 in the column of its class.
func targets[T float32 | float64](known []int, classes int) matrix.Matrix[T] {
	y := matrix.New[T](len(known), classes)
	for i, class := range known {
		y.Set(i, class, 1)
	}
	return y
}

// addTo adds a matrix to one of the other precision.
func addTo[D, S float32 | float64](dst matrix.Matrix[D], src matrix.Matrix[S]) {
	for i, value := range src.Data {
		dst.Data[i] += D(value)
	}
}
