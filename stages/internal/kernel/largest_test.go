package kernel

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestSumLargest(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	between := func(n, low, high int) []int {
		return filled(n, func() int { return low + random.IntN(high-low+1) })
	}
	for n := 1; n < 210; n++ {
		src, before := noise[float32](random, n+25), noise[float32](random, n)
		starts, shifts := between(random.IntN(9), 5, 20), between(1+random.IntN(5), -5, 5)
		if len(starts) > 1 { // reach both ends of src
			starts[0], starts[1], shifts = 5, 20, append(shifts, -5, 5)
		}
		weights := noise[float32](random, len(starts))
		want := make([]float32, n)
		for i := range n {
			var sum float32
			for m, start := range starts {
				largest := src[start+shifts[0]+i]
				for _, shift := range shifts {
					largest = max(largest, src[start+shift+i])
				}
				sum += float32(weights[m] * largest)
			}
			want[i] = sum
		}
		eachTrial(t, func(r *trial) {
			got := fenced(r, before)
			highest := SumLargest(got, fenced(r, src), fenced(r, starts), fenced(r, weights), fenced(r, shifts))
			if !slices.Equal(got, want) || highest != slices.Max(want) {
				t.Fatalf("%v, a run of %d, starts %v, shifts %v:\n got %v, at most %v\nwant %v",
					r.path, n, starts, shifts, got, highest, want)
			}
		})
	}
}
