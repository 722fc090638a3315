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
		logOf := func(prime int) int64 { return table[prime] - table[prime-1] }
		log2, log3, log5, log7, log11, log13 := logOf(2), logOf(3), logOf(5), logOf(7), logOf(11), logOf(13)
		for flag := range min(len(sums), flags) {
			exponent := func(p int) int64 { return int64(totals[p][flag&1][flag>>1]) }
			sums[flag] += log2*exponent(0) + log3*exponent(1) + log5*exponent(2) +
				log7*exponent(3) + log11*exponent(4) + log13*exponent(5)
		}
	}
}
