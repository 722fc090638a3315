package tuples

import (
	"math"
	"math/bits"

	"github.com/xp/xp/stages/internal/kernel"
)

// logTable holds a score's term for each count, in fixed point. Only the logarithms of primes are rounded, and all
// others are their sums. So scores are exact: two that are equal as real numbers are equal here, in whatever order they
// were added up.
type logTable struct {
	of   []int64
	unit float64 // what stands for 1

	// addSmall sums the terms of counts up to [kernel.SmallCount].
	addSmall func(sums *[64]int64, tallies []kernel.Tally, table *kernel.Lookup, flags int)
}

// newLogs returns ln n for the counts of a sample of that many images, with as many binary places as its scores leave
// room for.
func newLogs(count int) logTable {
	count = max(count, kernel.LongestRun)
	unit := math.Ldexp(1, 62-bits.Len(uint(count*bits.Len(uint(count))))) // ln n! < n ln n < n log₂ n
	logs := make([]int64, count+1)
	for prime := 2; prime <= count; prime++ {
		if logs[prime] != 0 {
			continue
		}
		log := int64(math.Round(math.Log(float64(prime)) * unit))
		for power := prime; power <= count; power *= prime {
			for multiple := power; multiple <= count; multiple += power {
				logs[multiple] += log
			}
		}
	}
	return logTable{logs, unit, kernel.AddLookups}
}

// newLogFactorials returns a table of ln n!.
func newLogFactorials(count int) logTable {
	table := newLogs(count)
	for n := 1; n < len(table.of); n++ {
		table.of[n] += table.of[n-1]
	}
	table.addSmall = kernel.AddLogFactorials
	return table
}

// newEntropyTerms returns a table of n·ln n.
func newEntropyTerms(count int) logTable {
	table := newLogs(count)
	for n := range table.of {
		table.of[n] *= int64(n)
	}
	return table
}

func (l logTable) float(score int64) float64 { return float64(score) / l.unit }
