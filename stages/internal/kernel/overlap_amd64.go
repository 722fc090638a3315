package kernel

import "golang.org/x/sys/cpu"

func overlap(scale float64, x, y []float64) float64 {
	switch active {
	case AVX512:
		return overlapAVX512(scale, x, y)
	case AVX2:
		return overlapAVX2(scale, x, y)
	}
	return overlapPortable(scale, x, y)
}

func similarities(dst, x []float64, xTotal float64, y, totals []float64, chosen []int32) {
	switch active {
	case AVX512:
		similaritiesAVX512(dst, x, xTotal, y, totals, chosen)
	case AVX2:
		similaritiesAVX2(dst, x, xTotal, y, totals, chosen)
	default:
		similaritiesPortable(dst, x, xTotal, y, totals, chosen)
	}
}

func shares(dst []uint16, scale float64, x []float64) int {
	if active == Portable {
		return sharesPortable(dst, scale, x)
	}
	return sharesAVX2(dst, scale, x)
}

func overlaps(sums, x []uint16, rows []int32, panels []uint16) {
	switch active {
	case AVX512:
		overlapsAVX512(sums, x, rows, panels)
	case AVX2:
		overlapsAVX2(sums, x, rows, panels)
	default:
		overlapsPortable(sums, x, rows, panels)
	}
}

func overlapsOf(sums, x, y []uint16, chosen []int32) {
	if active == Portable {
		overlapsOfPortable(sums, x, y, chosen)
		return
	}
	overlapsOfAVX2(sums, x, y, chosen)
}

func reaching(dst []int32, values []uint16, floor uint16) int {
	switch {
	case active == Portable:
		return reachingPortable(dst, values, floor)
	case active == AVX512 && cpu.X86.HasAVX512VBMI2: // which the first processors with AVX-512 lack
		return reachingVBMI2(dst, values, floor)
	}
	return reachingAVX2(dst, values, floor)
}

func reached(values []uint16, few int) uint16 {
	if active == Portable {
		return reachedPortable(values, few)
	}
	return reachedAVX2(values, few)
}

func poolSquares(dst, image []float64, width int) float64 {
	if active == Portable {
		return poolSquaresPortable(dst, image, width)
	}
	return poolSquaresAVX2(dst, image, width)
}

func addScaled(dst []float64, scale float64, x []float64) {
	switch active {
	case AVX512:
		addScaledAVX512(dst, scale, x)
	case AVX2:
		addScaledAVX2(dst, scale, x)
	default:
		addScaledPortable(dst, scale, x)
	}
}

func highest(values []uint16) int {
	switch active {
	case AVX512:
		return highestAVX512(values)
	case AVX2:
		return highestAVX2(values)
	}
	return highestPortable(values)
}

func overlapsOfTwo(sumsA, sumsB, a, b []uint16, rows []int32, panels []uint16) {
	if active == Portable {
		overlaps(sumsA, a, rows, panels)
		overlaps(sumsB, b, rows, panels)
		return
	}
	for first := 0; first < len(sumsA); first += OverlapWidth {
		last := min(first+OverlapWidth, len(sumsA))
		if active == AVX512 {
			overlapsOfTwoAVX512(sumsA[first:last], sumsB[first:last], a, b, panels[first*len(a):])
		} else {
			overlapsOfTwoAVX2(sumsA[first:last], sumsB[first:last], a, b, panels[first*len(a):])
		}
	}
}
