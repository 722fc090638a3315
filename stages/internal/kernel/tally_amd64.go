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

func addLogFactorials(sums *[64]int64, tallies []Tally, table *Lookup, flags int) {
	if active == Portable {
		AddLookups(sums, tallies, table, flags)
		return
	}
	const batch = 4096 // so many exponents of 11 at most fit 16 bits
	for ; len(tallies) > 0; tallies = tallies[min(batch, len(tallies)):] {
		var totals [len(smallPrimes)][2][32]uint16 // of the even flags, and of the odd
		count := min(batch, len(tallies))
		if active == AVX512 {
			addExponentsAVX512(&totals[0][0][0], &tallies[0][0], count, &primeExponents[0][0])
		} else {
			for j := 0; j < flags; j += 32 {
				addExponentsAVX2(&totals[0][0][j/2], &tallies[0][j], count, &primeExponents[0][0])
			}
		}
		for p, prime := range smallPrimes {
			log, even, odd := table[prime]-table[prime-1], &totals[p][0], &totals[p][1]
			for j := range min(32, (flags+1)/2) {
				sums[2*j] += log * int64(even[j])
				sums[2*j+1] += log * int64(odd[j])
			}
		}
	}
}
