package kernel

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestClamp(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, n := range []int{0, 1, 31, 32, 33, 64, 1000} {
		src, want := noise[float32](random, n), make([]float32, n)
		var wantSize, wantGap float64
		for i := range src {
			want[i] = max(-1, min(src[i], 1))
			wantSize += math.Abs(float64(src[i]))
			wantGap += math.Pow(1-math.Abs(float64(want[i])), 2)
		}
		var first *[2]float64
		eachTrial(t, func(r *trial) {
			got := fenced(r, noise[float32](random, n))
			size, gap := Clamp(got, fenced(r, src))
			if first == nil {
				first = &[2]float64{size, gap}
			}
			if !slices.Equal(got, want) || math.Abs(size-wantSize) > 1e-4 || math.Abs(gap-wantGap) > 1e-4 {
				t.Errorf("%v, %d values: got %v, %v and %v, want %v, %v and %v",
					r.path, n, got, size, gap, want, wantSize, wantGap)
			}
			if *first != [2]float64{size, gap} {
				t.Errorf("%v, %d values: the sums are %v and %v, but %v on the first path",
					r.path, n, size, gap, *first)
			}
		})
	}
}
