package kernel

import "math"

//go:generate go run -C asm ./remainders -out ../remainders_amd64.s -stubs ../remainders_stubs_amd64.go -pkg kernel

// remaindersLanes is the number of values that the vector forms of [Remainders] take at a time.
const remaindersLanes = 8

// Remainders divides numbers below 2³¹ by divisors that count down, and keeps what is left. The last divisor must be
// at least 1.
//
//	for i := range numbers {
//		numbers[i] %= firstDivisor - i
//	}
//
// The vector forms divide in float64. That is exact: a quotient that is not whole lies at least 2⁻³¹ of itself below
// the next whole number, and rounding moves it by 2⁻⁵³ at most.
func Remainders(numbers []uint32, firstDivisor int) {
	done := 0
	if active != Portable && len(numbers) >= remaindersLanes && firstDivisor <= math.MaxInt32 {
		groups := len(numbers) / remaindersLanes
		remaindersVector(&numbers[0], firstDivisor, groups)
		done = groups * remaindersLanes
	}
	for i := done; i < len(numbers); i++ {
		numbers[i] = uint32(uint64(numbers[i]) % uint64(firstDivisor-i))
	}
}
