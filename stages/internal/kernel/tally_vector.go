//go:build amd64 || arm64

package kernel

import "slices"

var smallPrimes = [...]int{2, 3, 5, 7, 11, 13}

// primeExponents[p][c] is how often smallPrimes[p] divides c!.
var primeExponents = func() (exponents [len(smallPrimes)][SmallCount + 1]uint8) {
	for p, prime := range smallPrimes {
		for c := range exponents[p] {
			for multiples := c / prime; multiples > 0; multiples /= prime {
				exponents[p][c] += uint8(multiples)
			}
		}
	}
	return exponents
}()

// exponentTotals holds, for each prime, the sums of its exponents for the even flags and for the odd ones.
type exponentTotals [len(smallPrimes)][2][32]uint16

func addLogFactorials(sums *[64]int64, tallies []Tally, table *Lookup, flags int) {
	if active == Portable {
		AddLookups(sums, tallies, table, flags)
		return
	}
	for batch := range slices.Chunk(tallies, 4096) { // so many exponents of 11 at most fit 16 bits
		var totals exponentTotals
		addExponents(&totals, batch, flags)
		for p, prime := range smallPrimes {
			log := table[prime] - table[prime-1]
			even, odd := &totals[p][0], &totals[p][1]
			for j := range min(32, (flags+1)/2) {
				sums[2*j] += log * int64(even[j])
				sums[2*j+1] += log * int64(odd[j])
			}
		}
	}
}
