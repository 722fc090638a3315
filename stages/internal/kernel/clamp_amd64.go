package kernel

func clamp(dst, src []float32, sums *[2][clampLanes]float32) {
	groups := len(src) / clampLanes
	switch {
	case active == Portable || groups == 0:
		groups = 0
	case active == AVX512:
		clampAVX512(&dst[0], &src[0], groups, sums)
	default:
		clampAVX2(&dst[0], &src[0], groups, sums)
	}
	clampPortable(dst[groups*clampLanes:], src[groups*clampLanes:], sums)
}
