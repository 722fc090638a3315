package kernel

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestTransposeSquare(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	bytes := func(stride int) []uint8 { return filled(7*stride+8, func() uint8 { return uint8(random.Int()) }) }
	for range 20 {
		dstStride, srcStride := 8+random.IntN(20), 8+random.IntN(20)
		before, src := bytes(dstStride), bytes(srcStride)
		want := slices.Clone(before)
		for r := range 8 {
			for c := range 8 {
				want[c*dstStride+r] = src[r*srcStride+c]
			}
		}
		eachTrial(t, func(r *trial) {
			got := fenced(r, before)
			TransposeSquare(got, dstStride, fenced(r, src), srcStride)
			if !slices.Equal(got, want) {
				t.Errorf("%v: got %v, want %v", r.path, got, want)
			}
		})
	}
}
