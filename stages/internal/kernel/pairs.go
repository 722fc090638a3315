package kernel

//go:generate go run -C asm ./pairs -out ../pairs_amd64.s -stubs ../pairs_stubs_amd64.go -pkg kernel

// PairFilters is the number of filters that [FilterPairs] applies at a time.
const PairFilters = 4

// PairRun is the shortest run for which [FilterPairs] uses vectors.
const PairRun = 12

// Pair is two taps that each filter weighs alike, as a symmetric filter does.
type Pair struct {
	Left, Right int
	Weights     [PairFilters]float64
}

// FilterPairs applies filters that are even, or with odd set odd, at a run of n = len(dst)/[PairFilters] places.
// Every path gives the same bits.
//
//	for f := range PairFilters {
//		for i := range n {
//			var sum float64
//			for _, pair := range pairs {
//				sum = FMA(pair.Weights[f], src[i+pair.Left]+src[i+pair.Right], sum) // or minus, if odd
//			}
//			dst[f*n+i] = sum
//		}
//	}
func FilterPairs(dst, src []float64, pairs []Pair, odd bool) {
	n := len(dst) / PairFilters
	if n < PairRun || len(pairs) == 0 {
		filterPairsPortable(dst, src, pairs, odd)
		return
	}
	starts := src[:len(src)-n+1]
	for i := range pairs {
		_, _ = starts[pairs[i].Left], starts[pairs[i].Right]
	}
	filterPairs(dst, src, pairs, odd)
}

func filterPairsPortable(dst, src []float64, pairs []Pair, odd bool) {
	n := len(dst) / PairFilters
	for i := range n {
		var s0, s1, s2, s3 float64
		for p := range pairs {
			pair := &pairs[p]
			both, w := src[i+pair.Right], &pair.Weights
			if odd {
				both = -both
			}
			both += src[i+pair.Left]
			s0, s1, s2, s3 = FMA(w[0], both, s0), FMA(w[1], both, s1), FMA(w[2], both, s2), FMA(w[3], both, s3)
		}
		dst[i], dst[n+i], dst[2*n+i], dst[3*n+i] = s0, s1, s2, s3
	}
}
