package kernel

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestSaturation(t *testing.T) {
	s := &Saturation{Noise: 1e-8, Least: 1e-5, Ceiling: 6}
	src := []float64{0, 1e-300, 1e6, 1e300}
	for x := 1e-9; x < 300; x *= 1.003 {
		src = append(src, x)
	}
	random := rand.New(rand.NewPCG(1, 2))
	factors := filled(len(src), func() float64 { return 0.5 + random.Float64() })
	for name, c := range map[string]struct {
		kernel func(dst []float32, src, factors []float64)
		plain  func(x float64) float64
	}{
		"tanh": {s.Tanh, func(x float64) float64 { return float64(6 * math.Tanh(x/6)) }},
		"root": {s.Root, func(x float64) float64 { return min(math.Sqrt(x), 6) }},
	} {
		want := make([]float32, len(src))
		for i := range src {
			x := src[i] * factors[i]
			if x < s.Noise {
				x = 0
			} else {
				x = max(x, s.Least)
			}
			want[i] = float32(c.plain(x) - 6)
		}
		for _, n := range []int{3, 4, 5, 8, len(src)} {
			eachTrial(t, func(r *trial) {
				got := fenced(r, make([]float32, n))
				c.kernel(got, fenced(r, src[:n]), fenced(r, factors[:n]))
				if !slices.Equal(got, want[:n]) {
					t.Fatalf("%s of %d values: %v differs from the plain loop", name, n, r.path)
				}
			})
		}
	}
}
