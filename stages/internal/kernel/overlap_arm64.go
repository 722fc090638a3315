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

func similarities(dst, x []float64, xTotal float64, y, totals []float64, chosen []int32) {
	similaritiesPortable(dst, x, xTotal, y, totals, chosen)
}

func poolSquares(dst, image []float64, width int) float64 {
	if active == Portable || width == 1 {
		return poolSquaresPortable(dst, image, width)
	}
	return poolSquaresNEON(&dst[0], &image[0], width, len(image)/(2*width))
}

func addScaled(dst []float64, scale float64, x []float64) {
	groups := len(x) / overlapGroup
	if active == Portable || groups == 0 {
		addScaledPortable(dst, scale, x)
		return
	}
	done := groups * overlapGroup
	addScaledNEON(&dst[0], scale, &x[0], groups)
	addScaledPortable(dst[done:], scale, x[done:])
}

func shares(dst []uint16, scale float64, x []float64) int {
	groups := len(x) / overlapGroup
	if active == Portable || groups == 0 {
		return sharesPortable(dst, scale, x)
	}
	done := groups * overlapGroup
	return sharesNEON(&dst[0], scale, &x[0], groups) + sharesPortable(dst[done:], scale, x[done:])
}

// overlaps takes each panel in two parts, since its sums would leave too few registers.
func overlaps(sums, x []uint16, rows []int32, panels []uint16) {
	if active == Portable {
		overlapsPortable(sums, x, rows, panels)
		return
	}
	for k := 0; k < len(sums); {
		column := k % OverlapWidth
		entries := &panels[(k-column)*len(x)+column]
		columns := min(4*OverlapStep, OverlapWidth-column, len(sums)-k)
		switch columns / OverlapStep {
		case 1:
			overlaps32NEON(&sums[k], &x[0], &rows[0], len(rows), entries)
		case 2:
			overlaps64NEON(&sums[k], &x[0], &rows[0], len(rows), entries)
		case 3:
			overlaps96NEON(&sums[k], &x[0], &rows[0], len(rows), entries)
		case 4:
			overlaps128NEON(&sums[k], &x[0], &rows[0], len(rows), entries)
		}
		k += columns
	}
}

func overlapsOfTwo(sumsA, sumsB, a, b []uint16, rows []int32, panels []uint16) {
	overlaps(sumsA, a, rows, panels)
	overlaps(sumsB, b, rows, panels)
}

func overlapsOf(sums, x, y []uint16, chosen []int32) {
	if active == Portable {
		overlapsOfPortable(sums, x, y, chosen)
		return
	}
	overlapsOfNEON(&sums[0], &x[0], len(x)/OverlapLanes, &y[0], &chosen[0], len(chosen))
}

func reaching(dst []int32, values []uint16, floor uint16) int {
	if active == Portable || len(values) == 0 {
		return reachingPortable(dst, values, floor)
	}
	return reachingNEON(&dst[0], &values[0], len(values)/ReachGroup, int(floor))
}

func reached(values []uint16, few int) uint16 {
	if active == Portable {
		return reachedPortable(values, few)
	}
	return uint16(reachedNEON(&values[0], len(values)/ReachGroup, few))
}

func highest(values []uint16) int {
	if active == Portable {
		return highestPortable(values)
	}
	largest := reached(values, 1)
	var positions [ReachGroup]int32
	first := 0
	for reachingNEON(&positions[0], &values[first], 1, int(largest)) == 0 {
		first += ReachGroup
	}
	return first + int(positions[0])
}

// No count that these take is 0.

//go:noescape
func overlapNEON(scale float64, x, y *float64, groups int) float64

// The width is at least 2.
//
//go:noescape
func poolSquaresNEON(dst, image *float64, width, rowPairs int) float64

//go:noescape
func addScaledNEON(dst *float64, scale float64, x *float64, groups int)

//go:noescape
func sharesNEON(dst *uint16, scale float64, x *float64, groups int) int

//go:noescape
func overlaps32NEON(sums, x *uint16, rows *int32, rowCount int, entries *uint16)

//go:noescape
func overlaps64NEON(sums, x *uint16, rows *int32, rowCount int, entries *uint16)

//go:noescape
func overlaps96NEON(sums, x *uint16, rows *int32, rowCount int, entries *uint16)

//go:noescape
func overlaps128NEON(sums, x *uint16, rows *int32, rowCount int, entries *uint16)

//go:noescape
func overlapsOfNEON(sums, x *uint16, groups int, y *uint16, chosen *int32, count int)

//go:noescape
func reachingNEON(dst *int32, values *uint16, groups, floor int) int

//go:noescape
func reachedNEON(values *uint16, groups, few int) int
