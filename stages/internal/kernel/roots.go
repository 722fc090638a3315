package kernel

import "math"

//go:generate go run -C asm ./roots -out ../roots_amd64.s -stubs ../roots_stubs_amd64.go -pkg kernel

// rootsLanes is the number of values that the vector forms of [Roots] take at a time.
const rootsLanes = 8

// Roots takes the square roots of scaled numbers, which are not negative. Every path gives the same bits.
//
//	for i := range src {
//		dst[i] = sqrt(float32(scale * float64(src[i])))
//	}
func Roots[T Float](dst []float32, scale float64, src []T) {
	dst = dst[:len(src)]
	done := 0
	if singles, ok := any(src).([]float32); ok && active != Portable && len(src) >= rootsLanes {
		groups := len(src) / rootsLanes
		rootsVector(&dst[0], scale, &singles[0], groups)
		done = groups * rootsLanes
	}
	for i := done; i < len(src); i++ {
		dst[i] = float32(math.Sqrt(float64(float32(scale * float64(src[i])))))
	}
}
