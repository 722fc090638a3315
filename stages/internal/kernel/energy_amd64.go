package kernel

func energiesAssembly(plus, minus, pRe, pIm, qRe, qIm *float32, n int) {
	if active == AVX512 {
		energiesAVX512(plus, minus, pRe, pIm, qRe, qIm, n)
	} else {
		energiesAVX2(plus, minus, pRe, pIm, qRe, qIm, n)
	}
}

func tanhBelowAssembly(dst, src, factors *float32, n int, numerator, series *float32) {
	if active == AVX512 {
		tanhBelowAVX512(dst, src, factors, n, numerator, series)
	} else {
		tanhBelowAVX2(dst, src, factors, n, numerator, series)
	}
}

func rootBelowAssembly(dst, src, factors *float32, n int, ceiling *float32) {
	if active == AVX512 {
		rootBelowAVX512(dst, src, factors, n, ceiling)
	} else {
		rootBelowAVX2(dst, src, factors, n, ceiling)
	}
}
