//go:build !amd64 && !arm64

package kernel

func clamp(dst, src []float32, sums *[2][clampLanes]float32) { clampPortable(dst, src, sums) }
