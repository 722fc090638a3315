package matrix

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/internal/kernel"
	"github.com/xp/xp/stages/stagetest"
)

func noise[T kernel.Float](rows, columns int) Matrix[T] {
	random := rand.New(rand.NewPCG(uint64(rows), uint64(columns)))
	m := New[T](rows, columns)
	for i := range m.Data {
		m.Data[i] = T(random.Float64() - 0.5)
	}
	return m
}

// wantProduct checks that got is start + sign·a·b.
func wantProduct[T kernel.Float](t *testing.T, got, start Matrix[T], sign float64, a, b Matrix[T], tolerance float64) {
	t.Helper()
	for i := range got.Rows {
		for j := range got.Columns {
			want := float64(start.At(i, j))
			for k := range a.Columns {
				want += sign * float64(a.At(i, k)) * float64(b.At(k, j))
			}
			if !(math.Abs(float64(got.At(i, j))-want) <= tolerance) {
				t.Fatalf("%d×%d×%d: entry (%d, %d) is %v, want %v",
					a.Rows, a.Columns, b.Columns, i, j, got.At(i, j), want)
			}
		}
	}
}

func TestProducts(t *testing.T) {
	t.Run("float32", func(t *testing.T) { testProducts[float32](t, 1e-4) })
	t.Run("float64", func(t *testing.T) { testProducts[float64](t, 1e-12) })
}

func testProducts[T kernel.Float](t *testing.T, tolerance float64) {
	m := NewMultiplier[T](stages.NewWork(3))
	for _, shape := range [][3]int{
		{0, 3, 2}, {3, 0, 20}, {2, 3, 0}, {1, 1, 1}, {25, 600, 25}, {800, 5, 210}, {packedRows + 7, 2, 3},
	} {
		rows, depth, columns := shape[0], shape[1], shape[2]
		a, b, zero := noise[T](rows, depth), noise[T](depth, columns), New[T](rows, columns)
		c := noise[T](rows, columns)
		stagetest.Must(t, m.Multiply(t.Context(), Set, c, a, b))
		wantProduct(t, c, zero, 1, a, b, tolerance)

		a, b, c = noise[T](depth, rows).T(), noise[T](columns, depth).T(), noise[T](rows, columns)
		stagetest.Must(t, m.Multiply(t.Context(), Subtract, c, a, b))
		wantProduct(t, c, noise[T](rows, columns), -1, a, b, tolerance)

		b = noise[T](depth, min(rows, 800))
		gram := noise[T](b.Columns, b.Columns)
		stagetest.Must(t, m.Gram(t.Context(), Set, gram, b))
		stagetest.Must(t, m.Gram(t.Context(), Add, gram, b))
		wantProduct(t, gram, New[T](b.Columns, b.Columns), 2, b.T(), b, tolerance)
	}
}

// solve returns the Gram matrix of x, and its solution for b.
func solve(t *testing.T, threads int, x, b Matrix[float64]) (gram, solution Matrix[float64]) {
	m := NewMultiplier[float64](stages.NewWork(threads))
	gram, solution = New[float64](x.Columns, x.Columns), Of(slices.Clone(b.Data), b.Rows, b.Columns)
	stagetest.Must(t, m.Gram(t.Context(), Set, gram, x))
	u := Of(slices.Clone(gram.Data), gram.Rows, gram.Columns)
	stagetest.Must(t, m.Cholesky(t.Context(), u))
	wantProduct(t, gram, New[float64](u.Rows, u.Rows), 1, u.T(), u, 1e-11)
	stagetest.Must(t, m.Solve(t.Context(), u, solution))
	return gram, solution
}

func TestSolve(t *testing.T) {
	for _, n := range []int{0, 1, 2, 7, 25, 205} {
		x, b := noise[float64](n+60, n), noise[float64](n, 3)
		gram, want := solve(t, 1, x, b)
		wantProduct(t, b, New[float64](n, 3), 1, gram, want, 1e-11)
		kernel.OnEachPath(func(path kernel.Path) {
			if _, got := solve(t, 3, x, b); !slices.Equal(got.Data, want.Data) {
				t.Errorf("%d unknowns: three threads on the %v path give other bits than one", n, path)
			}
		})
	}
}

func TestCholeskyNamesTheDependentRow(t *testing.T) {
	a := Of([]float32{4, 0, 2, 0, 1, 0, 2, 0, 1}, 3, 3)
	if err := NewMultiplier[float32](nil).Cholesky(t.Context(), a); err != (SingularError{Row: 2}) {
		t.Errorf("got %v", err)
	}
}

func TestStopsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	err := NewMultiplier[float32](nil).Gram(ctx, Set, New[float32](2, 2), noise[float32](2, 2))
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func BenchmarkFloat32(b *testing.B) { benchmark[float32](b) }
func BenchmarkFloat64(b *testing.B) { benchmark[float64](b) }

func benchmark[T kernel.Float](b *testing.B) {
	const rows, n = 4000, 3000
	x, gram, c := noise[T](rows, n), New[T](n, n), New[T](n, n)
	for _, threads := range []int{1, 2} {
		m := NewMultiplier[T](stages.NewWork(threads))
		run := func(name string, operations float64, f func() error) {
			b.Run(fmt.Sprintf("%s/threads=%d", name, threads), func(b *testing.B) {
				for b.Loop() {
					stagetest.Must(b, f())
				}
				b.ReportMetric(operations*float64(b.N)/float64(b.Elapsed()), "GFLOP/s")
			})
		}
		run("multiply", 2*n*n*1000, func() error {
			return m.Multiply(b.Context(), Set, c, x.Part(0, 0, n, 1000), x.Part(0, 0, 1000, n))
		})
		run("gram", rows*n*n, func() error { return m.Gram(b.Context(), Set, gram, x) })
		run("cholesky", n*n*n/3, func() error {
			copy(c.Data, gram.Data)
			return m.Cholesky(b.Context(), c)
		})
	}
}
