package kernel

import "math"

//go:generate go run -C asm ./fourier -out ../fourier_amd64.s -stubs ../fourier_stubs_amd64.go -pkg kernel

// FourierLanes is what the width of a matrix must be a multiple of, for [Fourier.Transform].
const FourierLanes = 16

// Fourier is a plan for the discrete Fourier transform of every column of a complex matrix.
type Fourier struct {
	rows        int
	butterflies []butterfly
}

// butterfly is one step of the fast transform. It turns four rows by their factors, and replaces them with their
// transform of length 4. The assembly reads its fields by their offsets.
type butterfly struct {
	first, gap int           // the rows are first, first+gap, first+2·gap and first+3·gap
	factors    [3][2]float32 // real and imaginary, for all but the first row
}

// NewFourier plans for the lowest power of 4 that is at least that many rows, and at least 4.
func NewFourier(leastRows int) *Fourier {
	f := &Fourier{rows: 4}
	for f.rows < leastRows {
		f.rows *= 4
	}
	for gap := 1; gap < f.rows; gap *= 4 {
		for group := 0; group < f.rows; group += 4 * gap {
			for i := range gap {
				b := butterfly{first: group + i, gap: gap}
				for m := range b.factors {
					sin, cos := math.Sincos(-2 * math.Pi * float64((m+1)*i) / float64(4*gap))
					b.factors[m] = [2]float32{float32(cos), float32(sin)}
				}
				f.butterflies = append(f.butterflies, b)
			}
		}
	}
	return f
}

// Rows returns the length of the transform.
func (f *Fourier) Rows() int { return f.rows }

// Slot returns where [Fourier.Transform] expects a row of its input: at the row's digits in base 4, reversed.
func (f *Fourier) Slot(row int) int {
	slot := 0
	for place := 1; place < f.rows; place *= 4 {
		slot = 4*slot + row/place%4
	}
	return slot
}

// Transform works in place on a matrix that has all its real parts, row by row, and then all its imaginary parts.
// Every path gives the same bits.
//
//	out[k][x] = Σ in[Slot(y)][x] · exp(−2πi·k·y/Rows), over y
func (f *Fourier) Transform(matrix []float32) {
	width := len(matrix) / (2 * f.rows)
	if width == 0 || width%FourierLanes != 0 {
		panic("kernel: a matrix of the wrong width for a Fourier transform")
	}
	half := f.rows * width
	transform(matrix[:half], matrix[half:], width, f.butterflies)
}

func transformPortable(re, im []float32, width int, butterflies []butterfly) {
	for _, b := range butterflies {
		turned := func(i int, factor [2]float32) complex64 {
			return complex(
				FMA(-factor[1], im[i], float32(factor[0]*re[i])),
				FMA(factor[1], re[i], float32(factor[0]*im[i])))
		}
		set := func(i int, z complex64) { re[i], im[i] = real(z), imag(z) }
		gap := b.gap * width
		for i := b.first * width; i < (b.first+1)*width; i++ {
			z0 := complex(re[i], im[i])
			z1 := turned(i+gap, b.factors[0])
			z2 := turned(i+2*gap, b.factors[1])
			z3 := turned(i+3*gap, b.factors[2])
			evenSum, evenDifference := z0+z2, z0-z2
			oddSum, oddDifference := z1+z3, z1-z3
			timesI := complex(-imag(oddDifference), real(oddDifference))
			set(i, evenSum+oddSum)
			set(i+gap, evenDifference-timesI)
			set(i+2*gap, evenSum-oddSum)
			set(i+3*gap, evenDifference+timesI)
		}
	}
}

// The shape of what [FilterRows] makes of each row: as many sums as AVX-512 has registers for.
// Narrower paths take half a run at a time.
const (
	RowFilters = 4
	RowRun     = 48
)

// FilterRows applies symmetric filters, or antisymmetric ones if odd is set, to a short run of each of some rows.
// Each row has filters of its own, and their reach is at least 1. Every path gives the same bits.
//
//	for r, start := range starts {
//		for f := range RowFilters {
//			for x := range RowRun {
//				var sum float32
//				for n := range taps { // reach+1 of them, or reach if odd
//					j := reach - n
//					both := src[start+reach+x+j] + src[start+reach+x-j] // or minus, if odd
//					sum = FMA(weights[r*taps+n][f], both, sum)
//				}
//				dst[(f*len(starts)+r)*RowRun+x] = sum
//			}
//		}
//	}
func FilterRows(dst, src []float32, starts []int, weights [][RowFilters]float32, reach int, odd bool) {
	taps := reach + 1
	if odd {
		taps = reach
	}
	// The assembly checks no bounds, so these lines panic in its place.
	possible := src[:len(src)-2*reach-RowRun+1]
	for _, start := range starts {
		_ = possible[start]
	}
	_, _ = dst[RowFilters*len(starts)*RowRun-1], weights[len(starts)*taps-1]
	filterRows(dst, src, starts, weights, reach, taps, odd)
}

func filterRowsPortable(dst, src []float32, starts []int, weights [][RowFilters]float32, reach, taps int, odd bool) {
	for r, start := range starts {
		for x := range RowRun {
			var sums [RowFilters]float32
			for n, tap := range weights[r*taps:][:taps] {
				both := src[start+x+n]
				if odd {
					both = -both
				}
				both += src[start+x+2*reach-n]
				for f, weight := range tap {
					sums[f] = FMA(weight, both, sums[f])
				}
			}
			for f, sum := range sums {
				dst[(f*len(starts)+r)*RowRun+x] = sum
			}
		}
	}
}
