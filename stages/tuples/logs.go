package tuples

import (
	"math"
	"math/bits"

	"github.com/xp/xp/stages/internal/kernel"
)

// logFactorials holds ln n! in fixed point. Only the logarithms of primes are rounded, and all others are their sums.
// So scores are exact: two that are equal as real numbers are equal here, in whatever order they were added up.
type logFactorials struct {
	of   []int64
	unit float64 // what stands for 1
}

// newLogFactorials covers the counts of a sample of that many images, with as many binary places as its scores leave room for.
func newLogFactorials(count int) logFactorials {
	count = max(count, kernel.LongestRun)
	unit := math.Ldexp(1, 62-bits.Len(uint(count*bits.Len(uint(count))))) // ln n! < n log₂ n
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
	for n := range count {
		logs[n+1] += logs[n]
	}
	return logFactorials{logs, unit}
}

func (l logFactorials) float(score int64) float64 { return float64(score) / l.unit }
