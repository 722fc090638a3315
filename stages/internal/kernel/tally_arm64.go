package kernel

import "unsafe"

func countFlags(dst []Tally, words []uint64, width int, order []uint32, runs []Run) {
	if active == Portable || width == 0 {
		countFlagsPortable(dst, words, width, order, runs)
		return
	}
	countFlagsNEON(&dst[0], unsafe.SliceData(words), 8*width, unsafe.SliceData(order), &runs[0], len(runs))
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

// addExponentsNEON takes 32 flags of each of count tallies, at least one.
//
//go:noescape
func addExponentsNEON(totals *uint16, tallies *uint8, count int, tables *uint8)
