package kernel

//go:generate go run -C asm ./overlap -out ../overlap_amd64.s -stubs ../overlap_stubs_amd64.go -pkg kernel

// OverlapWidth is the number of vectors that stand side by side, as the columns of a panel, for [Overlaps].
const OverlapWidth = 64

// Term is one entry of a sparse vector. Its low half is its row's offset in a panel, in bytes.
// Its high half is its value twice over, since 32 bits are the cheapest to broadcast.
type Term = uint64

// MaxOverlapRows is the most rows that a [Term] can address.
const MaxOverlapRows = 1 << 32 / (2 * OverlapWidth)

// NewTerm returns the entry with that value in that row.
func NewTerm(row int, value uint16) Term {
	return Term(row)*2*OverlapWidth | Term(value)*(1<<32+1<<48)
}

// Overlap returns the sum of minima, added in an order that depends on the path. No entry may be NaN.
//
//	for i := range x {
//		sum += min(scale*x[i], y[i])
//	}
func Overlap(scale float64, x, y []float64) float64 { return overlap(scale, x, y[:len(x)]) }

// Overlaps sets sums to the sums of minima of a sparse vector and each column of some panels, and returns the largest.
// Each panel is rows×[OverlapWidth], row by row. Every term's row must be below rows, and sums wrap round.
//
//	for k := range sums { // a whole number of panels
//		sums[k] = 0
//		for _, term := range terms {
//			sums[k] += min(term.value, panels[(k/OverlapWidth*rows+term.row)*OverlapWidth+k%OverlapWidth])
//		}
//	}
func Overlaps(sums []uint16, terms []Term, panels []uint16, rows int) (largest uint16) {
	count := len(sums) / OverlapWidth * OverlapWidth
	return overlaps(sums[:count], terms, panels[:count*rows], rows)
}

// AtLeast marks the values that reach floor, 64 to a mask.
//
//	for k := range 64 * len(masks) {
//		bit k%64 of masks[k/64] = values[k] >= floor
//	}
func AtLeast(masks []uint64, values []uint16, floor uint16) {
	atLeast(masks, values[:64*len(masks)], floor)
}

func overlapPortable(scale float64, x, y []float64) (sum float64) {
	for i := range x {
		sum += min(scale*x[i], y[i])
	}
	return sum
}

func overlapsPortable(sums []uint16, terms []Term, panels []uint16, rows int) (largest uint16) {
	for k := 0; k < len(sums); k += 4 {
		columns := panels[k/OverlapWidth*rows*OverlapWidth+k%OverlapWidth:]
		var a, b, c, d uint32 // four columns at a time, in registers
		for _, term := range terms {
			row, value := (*[4]uint16)(columns[uint32(term)/2:]), uint32(term>>48)
			a += min(value, uint32(row[0]))
			b += min(value, uint32(row[1]))
			c += min(value, uint32(row[2]))
			d += min(value, uint32(row[3]))
		}
		sums[k], sums[k+1], sums[k+2], sums[k+3] = uint16(a), uint16(b), uint16(c), uint16(d)
		largest = max(largest, uint16(a), uint16(b), uint16(c), uint16(d))
	}
	return largest
}

func atLeastPortable(masks []uint64, values []uint16, floor uint16) {
	clear(masks)
	for k, value := range values {
		if value >= floor {
			masks[k/64] |= 1 << (k % 64)
		}
	}
}
