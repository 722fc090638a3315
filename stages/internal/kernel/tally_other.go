//go:build !amd64 && !arm64

package kernel

func countFlags(dst []Tally, words []uint64, width int, order []uint32, runs []Run) {
	countFlagsPortable(dst, words, width, order, runs)
}

func countWideFlags(first, second []Tally, words []uint64, width int, order []uint32, runs []Run) {
	countWideFlagsPortable(first, second, words, width, order, runs)
}

func addTallies(counts *[64]uint32, tallies []Tally, step int) {
	addTalliesPortable(counts, tallies, step)
}

func addLogFactorials(sums *[64]int64, tallies []Tally, table *Lookup, flags int) {
	AddLookups(sums, tallies, table, flags)
}
