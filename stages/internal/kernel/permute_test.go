package kernel

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestSwapLast(t *testing.T) {
	t.Run("bytes", checkSwapLast[uint8])
	t.Run("int32", checkSwapLast[int32])
	t.Run("float64", checkSwapLast[float64])
}

func checkSwapLast[T Word](t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for _, swaps := range []int{0, 1, swapsAhead, swapsAhead + 1, 1000} {
		for _, spare := range []int{0, 1, 500} {
			items := filled(swaps+spare, func() T { return T(random.Int32()) })
			want, places := slices.Clone(items), make([]uint32, swaps)
			for k := range places {
				i := len(items) - 1 - k
				j := random.IntN(i + 1)
				want[i], want[j] = want[j], want[i]
				places[k] = uint32(j)
			}
			eachTrial(t, func(r *trial) {
				got := fenced(r, items)
				SwapLast(got, fenced(r, places))
				if !slices.Equal(got, want) {
					t.Errorf("%v: %d swaps among %d items differ", r.path, swaps, len(items))
				}
			})
		}
	}
}
