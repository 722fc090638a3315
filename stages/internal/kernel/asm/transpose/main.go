// Command transpose generates the kernel of transpose.go. A square fits four short vectors, so both paths use it.
package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func main() {
	TEXT("transposeSquareVector", NOSPLIT, "func(dst *uint8, dstStride int, src *uint8, srcStride int)")
	Pragma("noescape")
	dst, dstStride := Mem{Base: Load(Param("dst"), GP64())}, Load(Param("dstStride"), GP64())
	src, srcStride := Mem{Base: Load(Param("src"), GP64())}, Load(Param("srcStride"), GP64())

	// Each step interleaves pieces that are twice as long, until a piece is a whole column.
	var twoRows [4]reg.VecVirtual
	for i := range twoRows {
		upper, lower := XMM(), XMM()
		VMOVQ(src, upper)
		VMOVQ(src.Idx(srcStride, 1), lower)
		LEAQ(src.Idx(srcStride, 2), src.Base)
		VPUNPCKLBW(lower, upper, upper)
		twoRows[i] = upper
	}
	upperLeft, upperRight := interleave(VPUNPCKLWD, VPUNPCKHWD, twoRows[0], twoRows[1])
	lowerLeft, lowerRight := interleave(VPUNPCKLWD, VPUNPCKHWD, twoRows[2], twoRows[3])
	var twoColumns [4]reg.VecVirtual
	twoColumns[0], twoColumns[1] = interleave(VPUNPCKLDQ, VPUNPCKHDQ, upperLeft, lowerLeft)
	twoColumns[2], twoColumns[3] = interleave(VPUNPCKLDQ, VPUNPCKHDQ, upperRight, lowerRight)
	for _, two := range twoColumns {
		VMOVQ(two, dst)
		VMOVHPS(two, dst.Idx(dstStride, 1))
		LEAQ(dst.Idx(dstStride, 2), dst.Base)
	}
	RET()
	Generate()
}

func interleave(ofLowHalves, ofHighHalves func(...Op), a, b reg.VecVirtual) (low, high reg.VecVirtual) {
	low, high = XMM(), XMM()
	ofLowHalves(b, a, low)
	ofHighHalves(b, a, high)
	return low, high
}
