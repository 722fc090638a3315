package kernel

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestSumLargest(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	noise := func(n int) []float32 {
		values := make([]float32, n)
		for i := range values {
			values[i] = float32(random.NormFloat64())
		}
		return values
	}
	between := func(n, low, high int) []int {
		values := make([]int, n)
		for i := range values {
			values[i] = low + random.IntN(high-low+1)
		}
		return values
	}
	const guard = 3
	for n := 1; n < 210; n++ {
		src, before := noise(n+25), noise(n+2*guard)
		starts, shifts := between(random.IntN(9), 5, 20), between(1+random.IntN(5), -5, 5)
		weights := noise(len(starts))
		want := slices.Clone(before)
		for i := range n {
			var sum float32
			for m, start := range starts {
				largest := src[start+shifts[0]+i]
				for _, shift := range shifts {
					largest = max(largest, src[start+shift+i])
				}
				sum += float32(weights[m] * largest)
			}
			want[guard+i] = sum
		}
		OnEachPath(func(path Path) {
			got := slices.Clone(before)
			highest := SumLargest(got[guard:guard+n], src, starts, weights, shifts)
			if !slices.Equal(got, want) || highest != slices.Max(want[guard:guard+n]) {
				t.Fatalf("%v, a run of %d, starts %v, shifts %v:\n got %v, at most %v\nwant %v", path, n, starts, shifts, got, highest, want)
			}
		})
	}
}
