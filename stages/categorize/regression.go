package categorize

import (
	"context"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/internal/kernel"
	"github.com/xp/xp/stages/internal/matrix"
	"github.com/xp/xp/stages/internal/slice"
)

// gramBatch is the number of products that are added up in 32 bits, before they join a sum in 64.
const gramBatch = 4096

// rowBlock is the number of rows that a thread takes through all of a fit while they are in its cache.
const rowBlock = 256

// regression is a ridge regression on the rows of x, factored once so that it can be fitted to any targets y.
// The weights are (xᵀ·x + penalty)⁻¹·xᵀ·y. Where x is wide, the equal xᵀ·(x·xᵀ + penalty)⁻¹·y is a smaller system.
type regression struct {
	work    *stages.Work
	x       *roots
	factor  matrix.Matrix[float64]
	singles *matrix.Multiplier[float32]
	doubles *matrix.Multiplier[float64]

	scorers []scorer  // by worker
	parts   []float32 // of yᵀ·x, by block of rows
}

func (r *regression) wide() bool { return r.x.count < r.x.size }

func newRegression(ctx context.Context, w *stages.Work, train samples, penalty float64) (*regression, error) {
	x, err := newRoots(ctx, w, train, train.count < train.size())
	if err != nil {
		return nil, err
	}
	r := &regression{
		work:    w,
		x:       x,
		singles: matrix.NewMultiplier[float32](w),
		doubles: matrix.NewMultiplier[float64](w),
		scorers: make([]scorer, w.Threads()),
	}
	if err := r.sumProducts(ctx); err != nil {
		return nil, err
	}
	for i := range r.factor.Rows {
		r.factor.Set(i, i, r.factor.At(i, i)+penalty)
	}
	return r, r.doubles.Cholesky(ctx, r.factor)
}

// sumProducts sets the upper triangle of r.factor to that of xᵀ·x, or of x·xᵀ.
func (r *regression) sumProducts(ctx context.Context) error {
	side, length := min(r.x.count, r.x.size), max(r.x.count, r.x.size)
	r.factor = matrix.New[float64](side, side)
	part := matrix.New[float32](side, side)
	r.work.Expect(length + side) // factoring costs about as much as that many more rows
	var buffer []float32
	for from := 0; from < length; from += gramBatch {
		to := min(from+gramBatch, length)
		batch, err := r.batch(ctx, &buffer, from, to)
		if err != nil {
			return err
		}
		if err := r.singles.UpperGram(ctx, matrix.Set, part, batch); err != nil {
			return err
		}
		err = r.work.Each(ctx, side, 64, func(_, first, end int) error {
			for i := first; i < end; i++ {
				addTo(r.factor.Row(i)[i:], part.Row(i)[i:])
			}
			return nil
		})
		if err != nil {
			return err
		}
		r.work.Advance(to - from)
	}
	return nil
}

// batch returns some rows of x, or of xᵀ if x is wide.
func (r *regression) batch(ctx context.Context, buffer *[]float32, from, to int) (singles, error) {
	if r.wide() {
		return r.x.rows(nil, 0, r.x.count).T().Part(from, 0, to-from, r.x.count), nil
	}
	return r.x.manyRows(ctx, r.work, buffer, from, to)
}

// retarget turns the scores of the samples from first on into their targets.
type retarget func(first int, scores singles)

// fit returns the weights for the targets that the scores under earlier weights give. Weights without rows
// give scores of 0.
func (r *regression) fit(ctx context.Context, earlier singles, targets retarget) (singles, error) {
	if !r.wide() {
		sums, err := r.sumTargets(ctx, earlier, targets)
		if err != nil {
			return singles{}, err
		}
		return r.solve(ctx, sums)
	}
	x := r.x.rows(nil, 0, r.x.count)
	y, err := r.times(ctx, x.Part(0, 0, x.Rows, earlier.Rows), earlier)
	if err != nil {
		return singles{}, err
	}
	targets(0, y)
	solved, err := r.solve(ctx, y)
	if err != nil {
		return singles{}, err
	}
	return r.times(ctx, x.T(), solved)
}

// sumTargets returns xᵀ·y, reading x once. It works out the transpose, in which no lane of a vector is wasted on a few
// classes. The blocks' parts are added in order, so that the number of threads does not matter.
func (r *regression) sumTargets(ctx context.Context, earlier singles, targets retarget) (singles, error) {
	x, classes := r.x, earlier.Columns
	size := classes * x.stride
	wholePanels := padded(earlier)
	sums := make([]float32, size)
	blocks := max(r.work.Threads(), min(64, 4<<20/size)) // at a time
	r.parts = slice.Resize(r.parts, blocks*size)
	for first := 0; first < x.count; first += blocks * rowBlock {
		count := min(blocks*rowBlock, x.count-first)
		err := r.work.Each(ctx, count, rowBlock, func(worker, from, to int) error {
			rows, y, err := r.scorers[worker].score(ctx, x, first+from, first+to, wholePanels)
			if err != nil {
				return err
			}
			targets(first+from, y.Part(0, 0, y.Rows, classes))
			width := kernel.PanelWidth[float32]()
			left := kernel.Factor[float32]{Data: y.Data, Next: 1, Step: y.RowStep}
			right := kernel.Factor[float32]{Data: rows.Data, Next: width, Step: x.stride}
			part := r.parts[from/rowBlock*size:]
			kernel.Product(kernel.Set, part, x.stride, left, right, classes, x.stride/width, to-from)
			return nil
		})
		if err != nil {
			return singles{}, err
		}
		err = r.work.Each(ctx, size, 4096, func(_, from, to int) error {
			for block := 0; block*rowBlock < count; block++ {
				addTo(sums[from:to], r.parts[block*size+from:])
			}
			return nil
		})
		if err != nil {
			return singles{}, err
		}
	}
	return matrix.Of(sums, classes, x.stride).Part(0, 0, classes, x.size).T(), nil
}

// padded returns weights with columns of zeros, up to whole panels, which are the quickest to multiply by.
func padded(weights singles) singles {
	whole := matrix.New[float32](weights.Rows, roundUp(weights.Columns, kernel.PanelWidth[float32]()))
	for i := range weights.Rows {
		copy(whole.Row(i), weights.Row(i))
	}
	return whole
}

// scorer is one thread's scratch space for multiplying rows by weights.
type scorer struct {
	multiplier   *matrix.Multiplier[float32]
	rows, scores []float32
}

// score returns some rows of x, and their product with the weights. Both last until its next call.
func (s *scorer) score(ctx context.Context, x *roots, from, to int, weights singles) (rows, scores singles, err error) {
	if s.multiplier == nil {
		s.multiplier = matrix.NewMultiplier[float32](nil)
	}
	rows = x.rows(&s.rows, from, to)
	s.scores = slice.Resize(s.scores, rows.Rows*weights.Columns)
	scores = matrix.Of(s.scores, rows.Rows, weights.Columns)
	err = s.multiplier.Multiply(ctx, matrix.Set, scores, rows.Part(0, 0, rows.Rows, weights.Rows), weights)
	return rows, scores, err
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
	for i := range m.Rows {
		for j := range m.Columns {
			copied.Set(i, j, To(m.At(i, j)))
		}
	}
	return copied
}

func addTo[T float32 | float64](sums []T, parts []float32) {
	for i, part := range parts[:len(sums)] {
		sums[i] += T(part)
	}
}
