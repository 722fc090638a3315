package categorize

import (
	"context"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/internal/matrix"
)

// gramBatch is the number of products that are added up in 32 bits, before they join a sum in 64.
const gramBatch = 4096

// regression is a ridge regression on the rows of x, factored once so that it can be fitted to any targets y.
// The weights are (xᵀ·x + penalty)⁻¹·xᵀ·y. Where x is wide, the equal xᵀ·(x·xᵀ + penalty)⁻¹·y is a smaller system.
type regression struct {
	x       singles
	factor  matrix.Matrix[float64]
	singles *matrix.Multiplier[float32]
	doubles *matrix.Multiplier[float64]
}

func newRegression(ctx context.Context, w *stages.Work, x singles, penalty float64) (*regression, error) {
	r := &regression{x: x, singles: matrix.NewMultiplier[float32](w), doubles: matrix.NewMultiplier[float64](w)}
	tall := x
	if r.wide() {
		tall = x.T()
	}
	side := tall.Columns
	r.factor = matrix.New[float64](side, side)
	part := matrix.New[float32](side, side)
	w.Expect(tall.Rows + side) // factoring costs about as much as that many more rows
	for from := 0; from < tall.Rows; from += gramBatch {
		batch := tall.Part(from, 0, gramBatch, side)
		if err := r.singles.Gram(ctx, matrix.Set, part, batch); err != nil {
			return nil, err
		}
		for i, product := range part.Data {
			r.factor.Data[i] += float64(product)
		}
		w.Advance(batch.Rows)
	}
	for i := range side {
		r.factor.Set(i, i, r.factor.At(i, i)+penalty)
	}
	return r, r.doubles.Cholesky(ctx, r.factor)
}

func (r *regression) wide() bool { return r.x.Rows < r.x.Columns }

// fit returns the weights for the targets y.
func (r *regression) fit(ctx context.Context, y singles) (singles, error) {
	if r.wide() {
		solved, err := r.solve(ctx, y)
		if err != nil {
			return solved, err
		}
		return r.times(ctx, r.x.T(), solved)
	}
	sums, err := r.times(ctx, r.x.T(), y)
	if err != nil {
		return sums, err
	}
	return r.solve(ctx, sums)
}

func (r *regression) solve(ctx context.Context, b singles) (singles, error) {
	solution := converted[float64](b)
	err := r.doubles.Solve(ctx, r.factor, solution)
	return converted[float32](solution), err
}

// times returns a·b.
func (r *regression) times(ctx context.Context, a, b singles) (singles, error) {
	product := matrix.New[float32](a.Rows, b.Columns)
	return product, r.singles.Multiply(ctx, matrix.Set, product, a, b)
}

// converted returns a copy of m in another precision.
func converted[To, From float32 | float64](m matrix.Matrix[From]) matrix.Matrix[To] {
	copied := matrix.New[To](m.Rows, m.Columns)
	for i, value := range m.Data {
		copied.Data[i] = To(value)
	}
	return copied
}
