package kernel

// clampGroups does as much of Clamp as vectors can, and returns how many values that was.
func clampGroups(dst, src []float32, sums *[2][clampLanes]float32) int {
	groups := len(src) / clampLanes
	switch {
	case groups == 0 || active == Portable:
		return 0
	case active == AVX512:
		clampAVX512(&dst[0], &src[0], groups, sums)
	default:
		clampAVX2(&dst[0], &src[0], groups, sums)
	}
	return groups * clampLanes
}
