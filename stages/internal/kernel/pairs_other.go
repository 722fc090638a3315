//go:build !amd64 && !arm64

package kernel

func filterPairs(dst, src []float64, pairs []Pair, odd bool) {
	filterPairsPortable(dst, src, pairs, odd)
}
