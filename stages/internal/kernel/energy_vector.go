//go:build amd64 || arm64

package kernel

// Each of these does as many whole groups of values as there are, and returns how many values that was.

func energiesVector(plus, minus, pRe, pIm, qRe, qIm []float32) int {
	n := wholeGroups(len(plus), energyLanes)
	if n > 0 {
		energiesAssembly(&plus[0], &minus[0], &pRe[0], &pIm[0], &qRe[0], &qIm[0], n)
	}
	return n
}

func tanhBelowVector(dst, src, factors []float32, numerator float32) int {
	n := wholeGroups(len(dst), energyLanes)
	if n > 0 {
		tanhBelowAssembly(&dst[0], &src[0], &factors[0], n, &numerator, &expSeries[0])
	}
	return n
}

func rootBelowVector(dst, src, factors []float32, ceiling float32) int {
	n := wholeGroups(len(dst), energyLanes)
	if n > 0 {
		rootBelowAssembly(&dst[0], &src[0], &factors[0], n, &ceiling)
	}
	return n
}

// wholeGroups returns how many of n values fill whole vectors, or 0 on the portable path.
func wholeGroups(n, lanes int) int {
	if active == Portable {
		return 0
	}
	return n - n%lanes
}
