//go:build !amd64 && !arm64

package kernel

func overlap(scale float64, x, y []float64) float64 { return overlapPortable(scale, x, y) }

func similarities(dst, x []float64, xTotal float64, y, totals []float64, chosen []int32) {
	similaritiesPortable(dst, x, xTotal, y, totals, chosen)
}

func shares(dst []uint16, scale float64, x []float64) int { return sharesPortable(dst, scale, x) }

func overlaps(sums, x []uint16, rows []int32, panels []uint16) {
	overlapsPortable(sums, x, rows, panels)
}

func overlapsOfTwo(sumsA, sumsB, a, b []uint16, rows []int32, panels []uint16) {
	overlapsPortable(sumsA, a, rows, panels)
	overlapsPortable(sumsB, b, rows, panels)
}

func overlapsOf(sums, x, y []uint16, chosen []int32) { overlapsOfPortable(sums, x, y, chosen) }

func reaching(dst []int32, values []uint16, floor uint16) int {
	return reachingPortable(dst, values, floor)
}

func reached(values []uint16, few int) uint16 { return reachedPortable(values, few) }

func highest(values []uint16) int { return highestPortable(values) }

func poolSquares(dst, image []float64, width int) float64 {
	return poolSquaresPortable(dst, image, width)
}

func addScaled(dst []float64, scale float64, x []float64) { addScaledPortable(dst, scale, x) }
