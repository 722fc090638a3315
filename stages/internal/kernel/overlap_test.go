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

func TestSimilaritiesAreOverlaps(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	for size := 1; size < 75; size++ {
		x, y := filled(size, random.Float64), filled(5*size, random.Float64)
		totals, chosen := filled(5, random.Float64), []int32{4, 0, 2}[:size%4]
		eachTrial(t, func(r *trial) {
			got := fenced(r, make([]float64, len(chosen)))
			Similarities(got, fenced(r, x), 0.7, fenced(r, y), fenced(r, totals), fenced(r, chosen))
			for n, k := range chosen {
				if want := Overlap(totals[k]/0.7, x, y[int(k)*size:]) / totals[k]; got[n] != want {
					t.Errorf("%v, %d entries, vector %d: got %v, want %v", r.path, size, k, got[n], want)
				}
			}
		})
	}
}

func TestPoolSquares(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	for width := 1; width < 30; width++ {
		rowPairs := width % 4
		image := noise[float64](random, 2*rowPairs*width)
		var want []float64
		wantTotal := 0.0
		for rows := range slices.Chunk(image, 2*width) {
			for c := range width {
				if c%2 == 0 {
					want = append(want, 0)
				}
				want[len(want)-1] += rows[c] + rows[width+c]
			}
		}
		for _, pool := range want {
			wantTotal += pool
		}
		eachTrial(t, func(r *trial) {
			got := fenced(r, make([]float64, len(want)))
			if total := PoolSquares(got, fenced(r, image), width); total != wantTotal || !slices.Equal(got, want) {
				t.Errorf("%v, width %d: got %v and %v, want %v and %v", r.path, width, got, total, want, wantTotal)
			}
		})
	}
}

func TestAddScaled(t *testing.T) {
	random := rand.New(rand.NewPCG(4, 4))
	for n := range 45 {
		before, x := noise[float64](random, n), noise[float64](random, n)
		eachTrial(t, func(r *trial) {
			got := fenced(r, before)
			AddScaled(got, -0.25, fenced(r, x)) // the products are exact, so it does not matter whether they are fused
			for i := range n {
				if want := before[i] - x[i]/4; got[i] != want {
					t.Errorf("%v, entry %d of %d: got %v, want %v", r.path, i, n, got[i], want)
				}
			}
		})
	}
}
