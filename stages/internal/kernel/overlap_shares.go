package kernel

import "slices"

// The kernels of this file work on vectors that are rounded to 16 bits. They belong to the group overlap.

const (
	// OverlapWidth is the number of vectors that stand side by side, as the columns of a panel, for [Overlaps].
	// Their sums fill all but two of AVX2's registers.
	OverlapWidth = 224
	// OverlapStep is the least number of columns that [Overlaps] takes.
	OverlapStep = 32
	// OverlapLanes is the number of 16-bit values in a vector, for [OverlapsOf] and [Reached].
	OverlapLanes = 16
	// ReachGroup is the number of values that [Reaching] and [Reached] take at a time.
	ReachGroup = 64
)

// Shares rounds scaled numbers down to 16 bits, in which they must fit. It returns how many were above 0.
//
//	for i := range x {
//		dst[i] = uint16(scale * x[i])
//	}
func Shares(dst []uint16, scale float64, x []float64) (positive int) {
	return shares(dst[:len(x)], scale, x)
}

// Overlaps sets sums to the sums of minima of x and each column of some panels, in the given rows alone.
// Each panel is len(x)×[OverlapWidth], row by row. len(sums) is a multiple of [OverlapStep]. Sums wrap round.
//
//	for k := range sums {
//		sums[k] = 0
//		for _, row := range rows { // each below len(x)
//			sums[k] += min(x[row], panels[(k/OverlapWidth*len(x)+row)*OverlapWidth+k%OverlapWidth])
//		}
//	}
func Overlaps(sums, x []uint16, rows []int32, panels []uint16) {
	if len(rows) == 0 || len(sums) == 0 {
		clear(sums)
		return
	}
	_ = panels[lastEntry(len(x), len(sums))]
	overlaps(sums, x, rows, panels)
}

// OverlapsOfTwo is [Overlaps] for two vectors of one length, when rows lists all of their rows. Neither they nor the
// sums may be empty. On amd64, loading the panels takes longer than the arithmetic, so the two share that.
func OverlapsOfTwo(sumsA, sumsB, a, b []uint16, rows []int32, panels []uint16) {
	_ = panels[lastEntry(len(a), len(sumsA))]
	overlapsOfTwo(sumsA, sumsB[:len(sumsA)], a, b[:len(a)], rows, panels)
}

// lastEntry returns where panels of that many rows and columns end.
func lastEntry(rows, columns int) uint {
	k := uint(columns - 1)
	return (k/OverlapWidth*uint(rows)+uint(rows-1))*OverlapWidth + k%OverlapWidth
}

// OverlapsOf sets sums to the sums of minima of x and some of the vectors that follow each other in y.
// len(x) is a multiple of [OverlapLanes], and not 0. Every chosen vector must lie within y. Sums wrap round.
//
//	for n, k := range chosen {
//		sums[n] = 0
//		for i := range x {
//			sums[n] += min(x[i], y[k*len(x)+i])
//		}
//	}
func OverlapsOf(sums, x, y []uint16, chosen []int32) {
	if len(chosen) > 0 {
		overlapsOf(sums[:len(chosen)], x, y, chosen)
	}
}

// Reaching returns the positions of the values that reach floor, in order. len(values) is a multiple of
// [ReachGroup]. The result begins buffer, which must be as long as values, and all of which may be written to.
func Reaching(buffer []int32, values []uint16, floor uint16) []int32 {
	return buffer[:reaching(buffer[:len(values)], values, floor)]
}

// Reached returns a high level that at least a few of the values reach, without sorting them. It takes the largest
// value in each of [OverlapLanes] lanes, and ranks only those. few is from 1 to OverlapLanes, and len(values) is a
// multiple of [ReachGroup], and not 0.
//
//	for k, value := range values {
//		largest[k%OverlapLanes] = max(largest[k%OverlapLanes], value)
//	}
//	slices.Sort(largest)
//	return largest[OverlapLanes-few]
func Reached(values []uint16, few int) uint16 { return reached(values, few) }

// Highest returns a position of the largest value. len(values) is a multiple of [ReachGroup], and not 0.
func Highest(values []uint16) int { return highest(values) }

func sharesPortable(dst []uint16, scale float64, x []float64) (positive int) {
	for i, value := range x {
		dst[i] = uint16(scale * value)
		if value > 0 {
			positive++
		}
	}
	return positive
}

func overlapsPortable(sums, x []uint16, rows []int32, panels []uint16) {
	for k := 0; k < len(sums); k += 4 {
		columns := panels[k/OverlapWidth*len(x)*OverlapWidth+k%OverlapWidth:]
		var a, b, c, d uint32 // four columns at a time, in registers
		for _, row := range rows {
			value := uint32(x[row])
			entries := (*[4]uint16)(columns[int(row)*OverlapWidth:])
			a += min(value, uint32(entries[0]))
			b += min(value, uint32(entries[1]))
			c += min(value, uint32(entries[2]))
			d += min(value, uint32(entries[3]))
		}
		sums[k], sums[k+1], sums[k+2], sums[k+3] = uint16(a), uint16(b), uint16(c), uint16(d)
	}
}

func overlapsOfPortable(sums, x, y []uint16, chosen []int32) {
	for n, k := range chosen {
		var sum uint32
		for i, value := range y[int(k)*len(x):][:len(x)] {
			sum += min(uint32(x[i]), uint32(value))
		}
		sums[n] = uint16(sum)
	}
}

func reachingPortable(dst []int32, values []uint16, floor uint16) (count int) {
	for k, value := range values {
		if value >= floor {
			dst[count] = int32(k)
			count++
		}
	}
	return count
}

func reachedPortable(values []uint16, few int) uint16 {
	var largest [OverlapLanes]uint16
	for k, value := range values {
		largest[k%OverlapLanes] = max(largest[k%OverlapLanes], value)
	}
	if few == 1 {
		return slices.Max(largest[:])
	}
	slices.Sort(largest[:])
	return largest[OverlapLanes-few]
}

func highestPortable(values []uint16) int { return slices.Index(values, slices.Max(values)) }
