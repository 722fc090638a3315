package kernel

func clamp(dst, src []float32, sums *[2][clampLanes]float32) {
	if groups := len(src) / clampLanes; active == NEON && groups > 0 {
		clampNEON(&dst[0], &src[0], groups, sums)
		dst, src = dst[groups*clampLanes:], src[groups*clampLanes:]
	}
	clampPortable(dst, src, sums)
}

// clampNEON takes one group of clampLanes values or more, and overwrites sums.
//
//go:noescape
func clampNEON(dst, src *float32, groups int, sums *[2][clampLanes]float32)
