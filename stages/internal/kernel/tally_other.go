//go:build !amd64 && !arm64

package kernel

func countFlags(dst []Tally, words []uint64, width int, order []uint32, runs []Run) {
	countFlagsPortable(dst, words, width, order, runs)
}

func addLogFactorials(sums *[64]int64, tallies []Tally, table *Lookup, flags int) {
	AddLookups(sums, tallies, table, flags)
}
