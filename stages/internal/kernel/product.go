package kernel

import "unsafe"

//go:generate go run -C asm ./product -out ../product_amd64.s -stubs ../product_stubs_amd64.go -pkg kernel

// Float is either type of float.
type Float interface{ float32 | float64 }

// Mode says what [Product] does with the matrix that it writes to.
type Mode int

const (
	Set Mode = iota
	Add
	Subtract
)

// ProductRows is the number of rows that [Product] works on at a time.
const ProductRows = 6

const panelBytes = 64

// PanelWidth returns the number of columns in a panel: 16 of float32, or 8 of float64.
func PanelWidth[T Float]() int { return panelBytes / int(unsafe.Sizeof(T(0))) }

// Factor is one side of a [Product], in any layout.
type Factor[T Float] struct {
	Data []T
	Next int // from one row of the left side to the next, or from one panel of the right side to the next
	Step int // from one term of a sum to the next
}

// Product multiplies a, rows × depth, by b, depth × panels·width, where width is [PanelWidth]. Every path gives the
// same bits. It suits operands that are in the processor's caches; package matrix cuts larger ones to size.
//
//	for i := range rows {
//		for j := range panels * width {
//			var sum T
//			for k := range depth {
//				sum = FMA(a.Data[i*a.Next+k*a.Step], b.Data[j/width*b.Next+k*b.Step+j%width], sum)
//			}
//			c[i*cRow+j] = sum // or += or -=, as mode says
//		}
//	}
func Product[T Float](mode Mode, c []T, cRow int, a, b Factor[T], rows, panels, depth int) {
	if rows == 0 || panels == 0 {
		return
	}
	if depth == 0 {
		productPortable(mode, c, cRow, a, b, rows, panels, depth)
		return
	}
	width := PanelWidth[T]()
	_ = c[(rows-1)*cRow+panels*width-1]
	_ = a.Data[(rows-1)*a.Next+(depth-1)*a.Step]
	_ = b.Data[(panels-1)*b.Next+(depth-1)*b.Step+width-1]
	product(mode, c, cRow, a, b, rows, panels, depth)
}

func productPortable[T Float](mode Mode, c []T, cRow int, a, b Factor[T], rows, panels, depth int) {
	width := PanelWidth[T]()
	for j := 0; j < panels*width; j += 8 {
		for i := range rows {
			var s0, s1, s2, s3, s4, s5, s6, s7 T
			left, right := i*a.Next, j/width*b.Next+j%width
			for range depth {
				x, y := a.Data[left], (*[8]T)(b.Data[right:])
				s0, s1, s2, s3 = FMA(x, y[0], s0), FMA(x, y[1], s1), FMA(x, y[2], s2), FMA(x, y[3], s3)
				s4, s5, s6, s7 = FMA(x, y[4], s4), FMA(x, y[5], s5), FMA(x, y[6], s6), FMA(x, y[7], s7)
				left, right = left+a.Step, right+b.Step
			}
			out := (*[8]T)(c[i*cRow+j:])
			for n, sum := range [8]T{s0, s1, s2, s3, s4, s5, s6, s7} {
				switch mode {
				case Set:
					out[n] = sum
				case Add:
					out[n] += sum
				case Subtract:
					out[n] -= sum
				}
			}
		}
	}
}
