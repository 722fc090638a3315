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
	// splits[n][c] is the sum of the terms of c and n − c, so that a group at two levels needs one look-up.
	splits *[kernel.LongestRun + 1]*kernel.Lookup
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
	return logTable{of: logs, unit: unit, addSmall: kernel.AddLookups}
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

// withSplits returns the table with its splits, whose rows overlap where they are not used.
func (l logTable) withSplits() logTable {
	const rows = kernel.LongestRun + 1
	l.splits = new([rows]*kernel.Lookup)
	triangle := make([]int64, rows*(rows+1)/2)
	for n := range rows {
		l.splits[n] = (*kernel.Lookup)(triangle)
		for c := range n + 1 {
			triangle[c] = l.of[c] + l.of[n-c]
		}
		triangle = triangle[n+1:]
	}
	return l
}

// addSplits adds the terms of groups at two levels to the first width sums. Each group has two tallies, of which the
// first is enough.
func (l logTable) addSplits(sums *[64]int64, groups []kernel.Run, tallies []kernel.Tally, width int) {
	terms := func(i int) *kernel.Lookup { return l.splits[uint8(groups[i].Len)] }
	for ; len(groups) >= 4; groups, tallies = groups[4:], tallies[8:] {
		addFourSplits(sums, width, (*[8]kernel.Tally)(tallies), terms(0), terms(1), terms(2), terms(3))
	}
	for i := range groups {
		kernel.AddLookups(sums, tallies[2*i:][:1], terms(i), width)
	}
}

// addFourSplits takes four groups, so that a sum is stored once for four terms. It is apart so as to have every
// register.
//
//go:noinline
func addFourSplits(sums *[64]int64, width int, tallies *[8]kernel.Tally, a, b, c, d *kernel.Lookup) {
	_, _, _, _, _, _ = *a, *b, *c, *d, *sums, *tallies // checked for nil here, and not in the loop
	for j := range min(width, len(sums)) {
		sums[j] += a[tallies[0][j]] + b[tallies[2][j]] + c[tallies[4][j]] + d[tallies[6][j]]
	}
}

func (l logTable) float(score int64) float64 { return float64(score) / l.unit }
