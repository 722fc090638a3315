package kernel

func transform(re, im []float32, width int, butterflies []butterfly) {
	switch active {
	case AVX512:
		transformAVX512(&re[0], &im[0], 4*width, &butterflies[0].first, len(butterflies))
	case AVX2:
		transformAVX2(&re[0], &im[0], 4*width, &butterflies[0].first, len(butterflies))
	default:
		transformPortable(re, im, width, butterflies)
	}
}

func filterRows(dst, src []float32, starts []int, weights [][RowFilters]float32, reach, taps int, odd bool) {
	if active == Portable {
		filterRowsPortable(dst, src, starts, weights, reach, taps, odd)
		return
	}
	filter, oddFilter, step := filterEvenRowsAVX2, filterOddRowsAVX2, RowRun/2
	if active == AVX512 {
		filter, oddFilter, step = filterEvenRowsAVX512, filterOddRowsAVX512, RowRun
	}
	if odd {
		filter = oddFilter
	}
	for x := 0; x < RowRun; x += step {
		filter(&dst[x], &src[x], &starts[0], len(starts), &weights[0][0], reach, taps)
	}
}
