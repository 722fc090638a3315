package kernel

func sumLargest(dst, src []float32, starts []int, weights []float32, shifts []int) {
	switch {
	case active == Portable || len(dst) < 8:
		sumLargestPortable(dst, src, starts, weights, shifts)
	case active == AVX512 && len(dst) >= 16:
		sumLargestAVX512(dst, src, starts, weights, shifts)
	default:
		sumLargestAVX2(dst, src, starts, weights, shifts)
	}
}
