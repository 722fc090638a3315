package kernel

func transformAssembly(re, im *float32, rowBytes int, butterflies *int, count int) {
	if active == AVX512 {
		transformAVX512(re, im, rowBytes, butterflies, count)
	} else {
		transformAVX2(re, im, rowBytes, butterflies, count)
	}
}

func filterEvenRowsAssembly(dst, src *float32, starts *int, rows int, weights *float32, reach, taps int) {
	if active == AVX512 {
		filterEvenRowsAVX512(dst, src, starts, rows, weights, reach, taps)
	} else {
		filterEvenRowsAVX2(dst, src, starts, rows, weights, reach, taps)
	}
}

func filterOddRowsAssembly(dst, src *float32, starts *int, rows int, weights *float32, reach, taps int) {
	if active == AVX512 {
		filterOddRowsAVX512(dst, src, starts, rows, weights, reach, taps)
	} else {
		filterOddRowsAVX2(dst, src, starts, rows, weights, reach, taps)
	}
}
