package kernel

func sumLargest(dst, src []float32, starts []int, weights []float32, shifts []int) float32 {
	switch {
	case active == Portable || len(dst) < 8:
		return sumLargestPortable(dst, src, starts, weights, shifts)
	case active == AVX512 && len(dst) >= 16:
		return sumLargestAVX512(dst, src, starts, weights, shifts)
	default:
		return sumLargestAVX2(dst, src, starts, weights, shifts)
	}
}
