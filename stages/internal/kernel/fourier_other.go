//go:build !amd64 && !arm64

package kernel

func transform(re, im []float32, width int, butterflies []butterfly) {
	transformPortable(re, im, width, butterflies)
}

func filterRows(dst, src []float32, starts []int, weights [][RowFilters]float32, reach, taps int, odd bool) {
	filterRowsPortable(dst, src, starts, weights, reach, taps, odd)
}
