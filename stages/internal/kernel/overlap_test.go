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
		x, y := noise[float64](random, n), noise[float64](random, n)
		want := 0.0
		for i := range n {
			want += math.Min(2.5*x[i], y[i])
		}
		eachTrial(t, func(r *trial) {
			if got := Overlap(2.5, fenced(r, x), fenced(r, y)); math.Abs(got-want) > 1e-12 {
				t.Errorf("%v, %d entries: got %v, want %v", r.path, n, got, want)
			}
		})
	}
}

func TestOverlaps(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	anyValue := func() uint16 { return uint16(random.Uint32()) }
	for n := range 40 {
		columns, rows := n%4*OverlapWidth, 1+random.IntN(30)
		panels := filled(columns*rows, anyValue)
		var terms []Term
		want := make([]uint16, columns)
		for _, row := range random.Perm(rows)[:random.IntN(rows+1)] {
			value := anyValue()
			terms = append(terms, NewTerm(row, value))
			for k := range columns {
				want[k] += min(value, panels[(k/OverlapWidth*rows+row)*OverlapWidth+k%OverlapWidth])
			}
		}
		wantLargest := slices.Max(append([]uint16{0}, want...))
		eachTrial(t, func(r *trial) {
			got := fenced(r, filled(columns, anyValue))
			if largest := Overlaps(got, fenced(r, terms), fenced(r, panels), rows); largest != wantLargest || !slices.Equal(got, want) {
				t.Errorf("%v, %d×%d: got %v with largest %d, want %v with %d", r.path, rows, columns, got, largest, want, wantLargest)
			}
		})
	}
}

func TestAtLeast(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	edges := []uint16{0, 1, 0x7FFF, 0x8000, 0x8001, 0xFFFE, 0xFFFF}
	for n := range 4 {
		for _, floor := range edges {
			values := make([]uint16, 64*n)
			want := make([]uint64, n)
			for k := range values {
				if values[k] = edges[random.IntN(len(edges))]; values[k] >= floor {
					want[k/64] |= 1 << (k % 64)
				}
			}
			eachTrial(t, func(r *trial) {
				got := fenced(r, filled(n, random.Uint64))
				if AtLeast(got, fenced(r, values), floor); !slices.Equal(got, want) {
					t.Errorf("%v, floor %d: got %x, want %x", r.path, floor, got, want)
				}
			})
		}
	}
}
