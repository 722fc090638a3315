package kernel

func transform(re, im []float32, width int, butterflies []butterfly) {
	if active == Portable {
		transformPortable(re, im, width, butterflies)
		return
	}
	transformNEON(&re[0], &im[0], 4*width, &butterflies[0].first, len(butterflies))
}

func filterRows(dst, src []float32, starts []int, weights [][RowFilters]float32, reach, taps int, odd bool) {
	if active == Portable {
		filterRowsPortable(dst, src, starts, weights, reach, taps, odd)
		return
	}
	filter := filterEvenRowsNEON
	if odd {
		filter = filterOddRowsNEON
	}
	for x := 0; x < RowRun; x += RowRun / 2 {
		filter(&dst[x], &src[x], &starts[0], len(starts), &weights[0][0], reach, taps)
	}
}

// No count is 0 in any of these.

//go:noescape
func transformNEON(re, im *float32, rowBytes int, butterflies *int, count int)

//go:noescape
func filterEvenRowsNEON(dst, src *float32, starts *int, rows int, weights *float32, reach, taps int)

//go:noescape
func filterOddRowsNEON(dst, src *float32, starts *int, rows int, weights *float32, reach, taps int)
