package kernel

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestFilterPairs(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	const reach = 9
	for k := range 120 {
		n, odd := k/2, k%2 == 1
		src, before := noise[float64](random, n+reach), noise[float64](random, PairFilters*n)
		pairs := filled(random.IntN(7), func() Pair {
			left, right := random.IntN(reach+1), random.IntN(reach+1)
			return Pair{left, right, [PairFilters]float64(noise[float64](random, PairFilters))}
		})
		want := make([]float64, len(before))
		for at := range PairFilters * n {
			f, i, sum := at/n, at%n, 0.0
			for _, pair := range pairs {
				both := src[i+pair.Left] + src[i+pair.Right]
				if odd {
					both = src[i+pair.Left] - src[i+pair.Right]
				}
				sum = FMA(pair.Weights[f], both, sum)
			}
			want[at] = sum
		}
		eachTrial(t, func(r *trial) {
			got := fenced(r, before)
			FilterPairs(got, fenced(r, src), fenced(r, pairs), odd)
			if !slices.Equal(got, want) {
				t.Fatalf("%v, a run of %d, odd %v, %d pairs:\n got %v\nwant %v", r.path, n, odd, len(pairs), got, want)
			}
		})
	}
}
