package kernel

import "slices"

//go:generate go run -C asm ./largest -out ../largest_amd64.s -stubs ../largest_stubs_amd64.go -pkg kernel

// SumLargest adds up weighted runs of src, each the largest over some shifts of it, and returns the largest sum.
// dst and shifts are not empty, and there is no NaN. Every path gives the same numbers.
//
//	for i := range dst {
//		var sum float32
//		for m, start := range starts {
//			largest := src[start+shifts[0]+i]
//			for _, shift := range shifts[1:] {
//				largest = max(largest, src[start+shift+i])
//			}
//			sum += float32(weights[m] * largest) // not fused
//		}
//		dst[i] = sum
//	}
//	return slices.Max(dst)
func SumLargest(dst, src []float32, starts []int, weights []float32, shifts []int) float32 {
	if len(starts) == 0 {
		clear(dst)
		return 0
	}
	firstStart, lastStart := extremes(starts)
	possible := src[:len(src)-len(dst)+1] // where a run can begin
	for _, shift := range shifts {
		_, _ = possible[firstStart+shift], possible[lastStart+shift]
	}
	_, _ = shifts[0], weights[len(starts)-1]
	return sumLargest(dst, src, starts, weights, shifts)
}

func extremes(values []int) (low, high int) {
	low, high = values[0], values[0]
	for _, value := range values[1:] {
		low, high = min(low, value), max(high, value)
	}
	return low, high
}

func sumLargestPortable(dst, src []float32, starts []int, weights []float32, shifts []int) float32 {
	clear(dst)
	var room [64]float32
	for from := 0; from < len(dst); from += len(room) {
		sums := dst[from:min(from+len(room), len(dst))]
		largest := room[:len(sums)]
		for m, start := range starts {
			copy(largest, src[start+shifts[0]+from:])
			for _, shift := range shifts[1:] {
				for i, value := range src[start+shift+from:][:len(largest)] {
					largest[i] = max(largest[i], value)
				}
			}
			for i, value := range largest {
				sums[i] += float32(weights[m] * value)
			}
		}
	}
	return slices.Max(dst)
}
