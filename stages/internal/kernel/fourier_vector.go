//go:build amd64 || arm64

package kernel

func transform(re, im []float32, width int, butterflies []butterfly) {
	if active == Portable {
		transformPortable(re, im, width, butterflies)
		return
	}
	transformAssembly(&re[0], &im[0], 4*width, &butterflies[0].first, len(butterflies))
}

func filterRows(dst, src []float32, starts []int, weights [][RowFilters]float32, reach, taps int, odd bool) {
	if active == Portable {
		filterRowsPortable(dst, src, starts, weights, reach, taps, odd)
		return
	}
	filter := filterEvenRowsAssembly
	if odd {
		filter = filterOddRowsAssembly
	}
	step := RowRun / 2
	if active == AVX512 {
		step = RowRun
	}
	for x := 0; x < RowRun; x += step {
		filter(&dst[x], &src[x], &starts[0], len(starts), &weights[0][0], reach, taps)
	}
}
