package kernel

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestFilterPairs(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	const guard, reach = 3, 9
	for trial := range 120 {
		n, odd := trial/2, trial%2 == 1
		src, before := make([]float64, n+reach), make([]float64, PairFilters*n+2*guard)
		for _, values := range [][]float64{src, before} {
			for i := range values {
				values[i] = random.NormFloat64()
			}
		}
		pairs := make([]Pair, random.IntN(7))
		for p := range pairs {
			pairs[p].Left, pairs[p].Right = random.IntN(reach+1), random.IntN(reach+1)
			for f := range PairFilters {
				pairs[p].Weights[f] = random.NormFloat64()
			}
		}
		want := slices.Clone(before)
		for at := range PairFilters * n {
			f, i, sum := at/n, at%n, 0.0
			for _, pair := range pairs {
				both := src[i+pair.Left] + src[i+pair.Right]
				if odd {
					both = src[i+pair.Left] - src[i+pair.Right]
				}
				sum = FMA(pair.Weights[f], both, sum)
			}
			want[guard+at] = sum
		}
		OnEachPath(func(path Path) {
			got := slices.Clone(before)
			FilterPairs(got[guard:len(got)-guard], src, pairs, odd)
			if !slices.Equal(got, want) {
				t.Fatalf("%v, a run of %d, odd %v, %d pairs:\n got %v\nwant %v", path, n, odd, len(pairs), got, want)
			}
		})
	}
}
