package kernel

import "math/bits"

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

func countWideFlags(first, second []Tally, words []uint64, width int, order []uint32, runs []Run) {
	rowShift := bits.TrailingZeros(uint(WideRow(width)))
	switch {
	case active == Portable || len(words) > 1<<32: // the kernels find a row in 32 bits
		countWideFlagsPortable(first, second, words, width, order, runs)
	case active == AVX512:
		countWideFlagsAVX512(&first[0][0], &second[0][0], words, width, rowShift, order, &runs[0].Start, len(runs))
	default:
		countWideFlagsAVX2(&first[0][0], &second[0][0], words, width, rowShift, order, &runs[0].Start, len(runs))
	}
}

func addTallies(counts *[64]uint32, tallies []Tally, step int) {
	if active == Portable {
		addTalliesPortable(counts, tallies, step)
		return
	}
	addTalliesAVX2(&counts[0], &tallies[0][0], (len(tallies)+step-1)/step, step*len(Tally{}))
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
