package kernel

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestOverlap(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for n := range 75 {
		x, y := slices.Repeat([]float64{1e9}, n+16), slices.Repeat([]float64{1e9}, n+16)
		want := 0.0
		for i := 1; i <= n; i++ {
			x[i], y[i] = random.Float64(), 3*random.Float64()
			want += math.Min(2.5*x[i], y[i])
		}
		OnEachPath(func(path Path) {
			if got := Overlap(2.5, x[1:n+1], y[1:]); math.Abs(got-want) > 1e-12 {
				t.Errorf("%v, %d entries: got %v, want %v", path, n, got, want)
			}
		})
	}
}

func TestOverlaps(t *testing.T) {
	const guard = 0xABCD
	random := rand.New(rand.NewPCG(2, 2))
	for trial := range 40 {
		columns, rows := trial%4*OverlapWidth, 1+random.IntN(30)
		panels := make([]uint16, columns*rows)
		for i := range panels {
			panels[i] = uint16(random.Uint32())
		}
		var terms []Term
		want := slices.Concat([]uint16{guard}, make([]uint16, columns), []uint16{guard})
		for _, row := range random.Perm(rows)[:random.IntN(rows+1)] {
			value := uint16(random.Uint32())
			terms = append(terms, NewTerm(row, value))
			for k := range columns {
				want[1+k] += min(value, panels[(k/OverlapWidth*rows+row)*OverlapWidth+k%OverlapWidth])
			}
		}
		wantLargest := slices.Max(append([]uint16{0}, want[1:1+columns]...))
		OnEachPath(func(path Path) {
			got := slices.Repeat([]uint16{guard}, columns+2)
			if largest := Overlaps(got[1:1+columns], terms, panels, rows); largest != wantLargest || !slices.Equal(got, want) {
				t.Errorf("%v, %d×%d: got %v with largest %d, want %v with %d", path, rows, columns, got, largest, want, wantLargest)
			}
		})
	}
}

func TestAtLeast(t *testing.T) {
	const guard = 0x0123456789ABCDEF
	random := rand.New(rand.NewPCG(3, 3))
	edges := []uint16{0, 1, 0x7FFF, 0x8000, 0x8001, 0xFFFE, 0xFFFF}
	for n := range 4 {
		for _, floor := range edges {
			values := make([]uint16, 64*n)
			want := slices.Concat([]uint64{guard}, make([]uint64, n), []uint64{guard})
			for k := range values {
				if values[k] = edges[random.IntN(len(edges))]; values[k] >= floor {
					want[1+k/64] |= 1 << (k % 64)
				}
			}
			OnEachPath(func(path Path) {
				got := slices.Repeat([]uint64{guard}, n+2)
				if AtLeast(got[1:1+n], values, floor); !slices.Equal(got, want) {
					t.Errorf("%v, floor %d: got %x, want %x", path, floor, got, want)
				}
			})
		}
	}
}
