package kernel

func sumLargest(dst, src []float32, starts []int, weights []float32, shifts []int) float32 {
	if active == Portable || len(dst) < 4 {
		return sumLargestPortable(dst, src, starts, weights, shifts)
	}
	return sumLargestNEON(&dst[0], 4*len(dst), &src[0], &starts[0], &weights[0], len(starts), &shifts[0], len(shifts))
}

// sumLargestNEON fills one vector or more, and neither count is 0.
//
//go:noescape
func sumLargestNEON(dst *float32, dstBytes int, src *float32,
	starts *int, weights *float32, startCount int, shifts *int, shiftCount int) float32
