package kernel

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestRoots(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for n := range 40 {
		scale := math.Exp(10 * random.NormFloat64())
		src := filled(n, func() float32 { return max(0, float32(random.NormFloat64())) })
		want := make([]float32, n)
		for i, value := range src {
			want[i] = float32(math.Sqrt(float64(float32(scale * float64(value)))))
		}
		eachTrial(t, func(r *trial) {
			got := fenced(r, make([]float32, n))
			Roots(got, scale, fenced(r, src))
			if !slices.Equal(got, want) {
				t.Errorf("%v: got %v, want %v", r.path, got, want)
			}
		})
	}
}
