package kernel

func overlap(scale float64, x, y []float64) float64 {
	switch active {
	case AVX512:
		return overlapAVX512(scale, x, y)
	case AVX2:
		return overlapAVX2(scale, x, y)
	}
	return overlapPortable(scale, x, y)
}

func overlaps(sums []uint16, terms []Term, panels []uint16, rows int) uint16 {
	switch active {
	case AVX512:
		return overlapsAVX512(sums, terms, panels, rows)
	case AVX2:
		return overlapsAVX2(sums, terms, panels, rows)
	}
	return overlapsPortable(sums, terms, panels, rows)
}

func atLeast(masks []uint64, values []uint16, floor uint16) {
	switch active {
	case AVX512:
		atLeastAVX512(masks, values, floor)
	case AVX2:
		atLeastAVX2(masks, values, floor)
	default:
		atLeastPortable(masks, values, floor)
	}
}
