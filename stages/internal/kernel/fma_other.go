//go:build !arm64

package kernel

import (
	"math"
	"unsafe"
)

// FMA returns a·b + c, rounded once.
func FMA[T Float](a, b, c T) T {
	if unsafe.Sizeof(a) == 8 {
		return T(math.FMA(float64(a), float64(b), float64(c)))
	}
	return T(roundedToOdd(float64(a)*float64(b), float64(c)))
}

// roundedToOdd returns x + y in a form that can be rounded again, to float32, with the result of a single rounding.
// The plain sum is wrong only where it lands halfway between two float32s, so its lowest 28 bits are zero.
func roundedToOdd(x, y float64) float64 {
	sum := x + y
	bits := math.Float64bits(sum)
	if bits<<36 != 0 {
		return sum
	}
	part := sum - x
	switch lost := (x - (sum - part) + (y - part)) * sum; {
	case lost > 0:
		bits++
	case lost < 0:
		bits--
	}
	return math.Float64frombits(bits)
}
