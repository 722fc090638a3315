//go:build !amd64 && !arm64

package kernel

func sumLargest(dst, src []float32, starts []int, weights []float32, shifts []int) float32 {
	return sumLargestPortable(dst, src, starts, weights, shifts)
}
