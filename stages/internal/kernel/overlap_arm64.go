package kernel

const overlapGroup = 8

func overlap(scale float64, x, y []float64) float64 {
	groups := len(x) / overlapGroup
	if active == Portable || groups == 0 {
		return overlapPortable(scale, x, y)
	}
	done := groups * overlapGroup
	return overlapNEON(scale, &x[0], &y[0], groups) + overlapPortable(scale, x[done:], y[done:])
}

func overlaps(sums []uint16, terms []Term, panels []uint16, rows int) uint16 {
	if active == Portable || len(sums) == 0 || len(terms) == 0 {
		return overlapsPortable(sums, terms, panels, rows)
	}
	return overlapsNEON(&sums[0], &terms[0], len(terms), &panels[0], 2*OverlapWidth*rows, len(sums)/OverlapWidth)
}

func atLeast(masks []uint64, values []uint16, floor uint16) {
	if active == Portable || len(masks) == 0 {
		atLeastPortable(masks, values, floor)
		return
	}
	atLeastNEON(&masks[0], &values[0], len(masks), int(floor))
}

// No count that these take is 0.

//go:noescape
func overlapNEON(scale float64, x, y *float64, groups int) float64

//go:noescape
func overlapsNEON(sums *uint16, terms *Term, termCount int, panels *uint16, panelBytes, panelCount int) uint16

//go:noescape
func atLeastNEON(masks *uint64, values *uint16, count, floor int)
