package matrix

import (
	"context"
	"fmt"
	"math"

	"github.com/xp/xp/stages/internal/kernel"
)

// SingularError says that a matrix is not positive definite: as far as its floats can tell, one row depends on those
// before it.
type SingularError struct{ Row int }

func (e SingularError) Error() string {
	return fmt.Sprintf("the matrix is not positive definite at row %d", e.Row)
}

// Cholesky replaces a symmetric matrix, of which it reads the upper triangle, with the upper triangular u for which
// uᵀ·u equals it. If there is none it returns a [SingularError].
func (m *Multiplier[T]) Cholesky(ctx context.Context, a Matrix[T]) error {
	if err := m.factor(ctx, a, 0); err != nil {
		return err
	}
	for i := range a.Rows {
		clear(a.Row(i)[:i])
	}
	return nil
}

// Solve replaces b with the x for which uᵀ·u·x = b, where u is from [Multiplier.Cholesky].
func (m *Multiplier[T]) Solve(ctx context.Context, u, b Matrix[T]) error {
	if err := m.substitute(ctx, u.T(), b, false); err != nil {
		return err
	}
	return m.substitute(ctx, u, b, true)
}

// factor works by halves, so that nearly all of the arithmetic is in large products. a begins at row first of the
// whole.
func (m *Multiplier[T]) factor(ctx context.Context, a Matrix[T], first int) error {
	n := a.Rows
	if n == 0 {
		return nil
	}
	if n == 1 {
		pivot := float64(a.At(0, 0))
		if !(pivot > 0) || math.IsInf(pivot, 0) {
			return SingularError{first}
		}
		a.Set(0, 0, T(math.Sqrt(pivot)))
		return nil
	}
	half := n / 2
	head, side, rest := a.Part(0, 0, half, half), a.Part(0, half, half, n), a.Part(half, half, n, n)
	if err := m.factor(ctx, head, first); err != nil {
		return err
	}
	if err := m.substitute(ctx, head.T(), side, false); err != nil {
		return err
	}
	if err := m.multiply(ctx, Subtract, rest, side.T(), side, true); err != nil {
		return err
	}
	return m.factor(ctx, rest, first+half)
}

// substitute replaces b with t⁻¹·b, where t is upper or lower triangular.
func (m *Multiplier[T]) substitute(ctx context.Context, t, b Matrix[T], upper bool) error {
	n := t.Rows
	if n <= kernel.ProductRows {
		substitutePlainly(t, b, upper)
		return nil
	}
	type span struct{ from, size int }
	first, second := span{0, n / 2}, span{n / 2, n - n/2}
	if upper {
		first, second = second, first
	}
	block := func(rows, columns span) Matrix[T] { return t.Part(rows.from, columns.from, rows.size, columns.size) }
	known, unknown := b.Part(first.from, 0, first.size, b.Columns), b.Part(second.from, 0, second.size, b.Columns)
	if err := m.substitute(ctx, block(first, first), known, upper); err != nil {
		return err
	}
	if err := m.Multiply(ctx, Subtract, unknown, block(second, first), known); err != nil {
		return err
	}
	return m.substitute(ctx, block(second, second), unknown, upper)
}

func substitutePlainly[T kernel.Float](t, b Matrix[T], upper bool) {
	for step := range t.Rows {
		i, from, to := step, 0, step
		if upper {
			i, from, to = t.Rows-1-step, t.Rows-step, t.Rows
		}
		row := b.Row(i)
		for k := from; k < to; k++ {
			factor := t.At(i, k)
			for j, known := range b.Row(k) {
				row[j] -= T(factor * known) // the conversion keeps arm64 from fusing
			}
		}
		pivot := t.At(i, i)
		for j := range row {
			row[j] /= pivot
		}
	}
}
