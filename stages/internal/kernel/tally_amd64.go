package kernel

func countFlags(dst []Tally, words []uint64, width int, order []uint32, runs []Run) {
	switch active {
	case AVX512:
		countFlagsAVX512(&dst[0][0], words, width, order, &runs[0].Start, len(runs))
	case AVX2:
		countFlagsAVX2(&dst[0][0], words, width, order, &runs[0].Start, len(runs))
	default:
		countFlagsPortable(dst, words, width, order, runs)
	}
}

func addExponents(totals *exponentTotals, tallies []Tally, flags int) {
	if active == AVX512 {
		addExponentsAVX512(&totals[0][0][0], &tallies[0][0], len(tallies), &primeExponents[0][0])
		return
	}
	for j := 0; j < flags; j += 32 {
		addExponentsAVX2(&totals[0][0][j/2], &tallies[0][j], len(tallies), &primeExponents[0][0])
	}
}
