package kernel

import "unsafe"

func countFlags(dst []Tally, words []uint64, width int, order []uint32, runs []Run) {
	if active == Portable || width == 0 {
		countFlagsPortable(dst, words, width, order, runs)
		return
	}
	countFlagsNEON(&dst[0], unsafe.SliceData(words), 8*width, unsafe.SliceData(order), &runs[0], len(runs))
}

func countWideFlags(first, second []Tally, words []uint64, width int, order []uint32, runs []Run) {
	if active == Portable {
		countWideFlagsPortable(first, second, words, width, order, runs)
		return
	}
	rowBytes := 8 * WideRow(width)
	countWideFlagsNEON(&first[0], &second[0], &words[0], 16*width, rowBytes,
		unsafe.SliceData(order), &runs[0], len(runs))
}

func addTallies(counts *[64]uint32, tallies []Tally, step int) {
	if active == Portable {
		addTalliesPortable(counts, tallies, step)
		return
	}
	addTalliesNEON(counts, &tallies[0], (len(tallies)+step-1)/step, step*len(Tally{}))
}

func addExponents(totals *exponentTotals, tallies []Tally, flags int) {
	for j := 0; j < flags; j += 32 {
		addExponentsNEON(&totals[0][0][j/2], &tallies[0][j], len(tallies), &primeExponents[0][0])
	}
}

// countFlagsNEON takes one run or more, of rows of one word or more.
//
//go:noescape
func countFlagsNEON(dst *Tally, words *uint64, rowBytes int, order *uint32, runs *Run, runCount int)

// countWideFlagsNEON takes one run or more. It counts the first usedBytes of rows that lie rowBytes apart.
//
//go:noescape
func countWideFlagsNEON(
	first, second *Tally, words *uint64, usedBytes, rowBytes int, order *uint32, runs *Run, count int,
)

// addTalliesNEON takes count tallies, from 1 to 257.
//
//go:noescape
func addTalliesNEON(counts *[64]uint32, tallies *Tally, count, stepBytes int)

// addExponentsNEON takes 32 flags of each of count tallies, at least one.
//
//go:noescape
func addExponentsNEON(totals *uint16, tallies *uint8, count int, tables *uint8)
