package kernel

import (
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestFourier(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, c := range []struct{ least, rows, width int }{{1, 4, 16}, {16, 16, 80}, {17, 64, 48}, {200, 256, 16}} {
		f := NewFourier(c.least)
		if f.Rows() != c.rows {
			t.Fatalf("%d rows for at least %d, want %d", f.Rows(), c.least, c.rows)
		}
		half := c.rows * c.width
		at := func(matrix []float32, i int) complex128 { return complex128(complex(matrix[i], matrix[half+i])) }
		before := noise[float32](random, 2*half)
		portable := slices.Clone(before)
		transformPortable(portable[:half], portable[half:], c.width, f.butterflies)
		for i := range half {
			k, x := i/c.width, i%c.width
			var want complex128
			for y := range c.rows {
				want += at(before, f.Slot(y)*c.width+x) * cmplx.Rect(1, -2*math.Pi*float64(k*y)/float64(c.rows))
			}
			if got := at(portable, i); !(cmplx.Abs(got-want) < 1e-6*math.Sqrt(float64(c.rows))) {
				t.Fatalf("%d rows, frequency %d of column %d: got %v, want %v", c.rows, k, x, got, want)
			}
		}
		eachTrial(t, func(r *trial) {
			got := fenced(r, before)
			f.Transform(got)
			if !slices.Equal(got, portable) {
				t.Fatalf("%v differs from the portable twin at %d rows", r.path, c.rows)
			}
		})
	}
}

func TestFilterRows(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for reach := 1; reach < 14; reach++ {
		for _, odd := range []bool{false, true} {
			taps, sign := reach+1, float32(1)
			if odd {
				taps, sign = reach, -1
			}
			starts := append(random.Perm(reach), 50)
			src := noise[float32](random, 50+2*reach+RowRun)
			weights := filled(len(starts)*taps, func() [RowFilters]float32 {
				return [RowFilters]float32(noise[float32](random, RowFilters))
			})
			want := make([]float32, RowFilters*len(starts)*RowRun)
			for i := range want {
				f, r, x := i/RowRun/len(starts), i/RowRun%len(starts), i%RowRun
				for n := range taps {
					centre, j := starts[r]+reach+x, reach-n
					want[i] = FMA(weights[r*taps+n][f], src[centre+j]+sign*src[centre-j], want[i])
				}
			}
			before := noise[float32](random, len(want))
			eachTrial(t, func(r *trial) {
				got := fenced(r, before)
				FilterRows(got, fenced(r, src), fenced(r, starts), fenced(r, weights), reach, odd)
				if !slices.Equal(got, want) {
					t.Fatalf("%v, reach %d, odd %v:\n got %v\nwant %v", r.path, reach, odd, got, want)
				}
			})
		}
	}
}
