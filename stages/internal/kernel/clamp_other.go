//go:build !amd64

package kernel

func clampGroups(dst, src []float32, sums *[2][clampLanes]float32) int { return 0 }
