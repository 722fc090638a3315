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
		const guard = 7
		src, want := make([]float32, n), slices.Repeat([]float32{guard}, n+2)
		var wantSize, wantGap float64
		for i := range src {
			src[i] = float32(random.NormFloat64())
			want[1+i] = max(-1, min(src[i], 1))
			wantSize += math.Abs(float64(src[i]))
			wantGap += math.Pow(1-math.Abs(float64(want[1+i])), 2)
		}
		var first [2]float64
		OnEachPath(func(path Path) {
			got := slices.Repeat([]float32{guard}, n+2)
			size, gap := Clamp(got[1:], src)
			if path == Portable {
				first = [2]float64{size, gap}
			}
			if !slices.Equal(got, want) || math.Abs(size-wantSize) > 1e-4 || math.Abs(gap-wantGap) > 1e-4 {
				t.Errorf("%v, %d values: got %v, %v and %v, want %v, %v and %v", path, n, got, size, gap, want, wantSize, wantGap)
			}
			if first != [2]float64{size, gap} {
				t.Errorf("%v, %d values: the sums are %v and %v, but %v on the portable path", path, n, size, gap, first)
			}
		})
	}
}
