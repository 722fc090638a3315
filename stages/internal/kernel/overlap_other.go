//go:build !amd64 && !arm64

package kernel

func overlap(scale float64, x, y []float64) float64 { return overlapPortable(scale, x, y) }

func overlaps(sums []uint16, terms []Term, panels []uint16, rows int) uint16 {
	return overlapsPortable(sums, terms, panels, rows)
}

func atLeast(masks []uint64, values []uint16, floor uint16) { atLeastPortable(masks, values, floor) }
