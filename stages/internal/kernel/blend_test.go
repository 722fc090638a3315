package kernel

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestBlend(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	testBlend(t, random, func() uint8 { return uint8(random.Uint32()) })
	testBlend(t, random, random.NormFloat64)
}

func testBlend[T uint8 | float64](t *testing.T, random *rand.Rand, pixel func() T) {
	for width := range 35 {
		for _, count := range []int{0, 1, 2, 7} {
			weights := filled(count, random.Float64)
			rows := filled((count+1)*width, pixel)
			want := make([]float64, width)
			for x := range want {
				want[x] = float64(rows[x])
				for k, weight := range weights {
					want[x] += float64((float64(rows[(k+1)*width+x]) - float64(rows[x])) * weight)
				}
			}
			eachTrial(t, func(r *trial) {
				got := fenced(r, noise[float64](random, width))
				Blend(got, fenced(r, rows), fenced(r, weights))
				if !slices.Equal(got, want) {
					t.Errorf("%v, %d rows of %d: got %v, want %v", r.path, count+1, width, got, want)
				}
			})
		}
	}
}
