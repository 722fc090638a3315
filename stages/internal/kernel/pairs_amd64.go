package kernel

func filterPairs(dst, src []float64, pairs []Pair, odd bool) {
	switch n := len(dst) / PairFilters; {
	case active == Portable:
		filterPairsPortable(dst, src, pairs, odd)
	case active == AVX512 && n >= 2*PairRun:
		filterPairsAVX512(&dst[0], n, &src[0], &pairs[0].Left, len(pairs), odd)
	default:
		filterPairsAVX2(&dst[0], n, &src[0], &pairs[0].Left, len(pairs), odd)
	}
}
