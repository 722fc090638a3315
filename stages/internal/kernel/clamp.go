package kernel

import "math"

//go:generate go run -C asm ./clamp -out ../clamp_amd64.s -stubs ../clamp_stubs_amd64.go -pkg kernel

// clampLanes is the number of running sums, whatever the width of the registers.
const clampLanes = 32

// Clamp holds finite values to −1…1. That is the slope of |x| with its corner rounded, a function whose sum is size +
// gap/2. The sums are in float32 until the end, so give it thousands of values at a time, not millions. Every path
// gives the same bits.
//
//	for i, x := range src {
//		dst[i] = max(-1, min(x, 1))
//		size += abs(x)
//		gap += (1 - abs(dst[i])) * (1 - abs(dst[i]))
//	}
func Clamp(dst, src []float32) (size, gap float64) {
	var sums [2][clampLanes]float32
	clamp(dst[:len(src)], src, &sums)
	for lane := range clampLanes {
		size, gap = size+float64(sums[0][lane]), gap+float64(sums[1][lane])
	}
	return size, gap
}

func clampPortable(dst, src []float32, sums *[2][clampLanes]float32) {
	for i := range src {
		x := math.Float32frombits(math.Float32bits(src[i]) & math.MaxInt32)
		dst[i] = max(-1, min(src[i], 1))
		sums[0][i%clampLanes] += x
		if x < 1 {
			sums[1][i%clampLanes] = FMA(1-x, 1-x, sums[1][i%clampLanes])
		}
	}
}
