package categorize

import (
	"math"
	"sync"

	"github.com/xp/xp/stages/internal/pack"
)

// knotBits is the number of a float's leading binary places that choose its knot.
const knotBits = 8

// knot is a number from 1 to 2, near which logarithms are found by a short series.
type knot struct{ inverse, logarithm float64 }

var knots = sync.OnceValue(func() *[1 << knotBits]knot {
	var all [1 << knotBits]knot
	for i := range all {
		value := 1 + float64(i)/(1<<knotBits)
		all[i] = knot{1 / value, math.Log(value)}
	}
	return &all
})

// logarithms sets dst[i] to float32(math.Log1p(counts[i])). dst must be zeros, and the counts finite and not negative.
// A quick estimate nearly always settles the rounding to 32 bits, and the library decides the other cases.
// scratch is as long as counts.
func logarithms(dst []float32, counts []float64, scratch []int32) {
	const (
		places, bias = 52, 1023 // of a float64
		doubt        = 1e-12    // the series stops short by at most 2⁻⁴⁰/5
	)
	knots := knots()
	dst = dst[:len(counts)]
	countBits := pack.FromRaw[uint64](pack.Raw(counts))
	for _, i := range findPositive(scratch, countBits) {
		count := counts[i]
		// 1 + count = 2^exponent · knot · (1 + r)
		bits := math.Float64bits(1 + count)
		exponent := float64(int(bits>>places) - bias)
		mantissa := math.Float64frombits(bits&(1<<places-1) | bias<<places)
		knot := knots[bits>>(places-knotBits)%(1<<knotBits)]
		r := mantissa*knot.inverse - 1
		estimate := (exponent*math.Ln2 + knot.logarithm + r) + r*r*((-1.0/2+r*(1.0/3))-r*r*(1.0/4))
		dst[i] = float32(estimate - doubt)
		if dst[i] != float32(estimate+doubt) {
			dst[i] = float32(math.Log1p(count))
		}
	}
}

// findPositive returns the positions of the values that are not 0, in a buffer that has room for all.
func findPositive(buffer []int32, values []uint64) []int32 {
	found := 0
	for i, value := range values {
		buffer[found] = int32(i)
		if value != 0 { // with integers, this takes no branch
			found++
		}
	}
	return buffer[:found]
}
