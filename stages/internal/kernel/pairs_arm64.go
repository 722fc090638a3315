package kernel

func filterPairs(dst, src []float64, pairs []Pair, odd bool) {
	switch n := len(dst) / PairFilters; {
	case active == Portable:
		filterPairsPortable(dst, src, pairs, odd)
	case odd:
		filterOddPairsNEON(&dst[0], n, &src[0], &pairs[0], len(pairs))
	default:
		filterEvenPairsNEON(&dst[0], n, &src[0], &pairs[0], len(pairs))
	}
}

// These take PairRun places or more, and one pair or more.

//go:noescape
func filterEvenPairsNEON(dst *float64, n int, src *float64, pairs *Pair, pairCount int)

//go:noescape
func filterOddPairsNEON(dst *float64, n int, src *float64, pairs *Pair, pairCount int)
