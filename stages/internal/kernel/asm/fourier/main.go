// Command fourier generates the kernels of fourier.go.
package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/xp/xp/stages/internal/kernel/asm/lanes"
)

// width is that of the kernel that is being written.
var width lanes.Width

func main() {
	for _, width = range lanes.Widths {
		transform()
		filterRows("Even", VADDPS)
		filterRows("Odd", VSUBPS)
	}
	Generate()
}

func argument(name string) reg.Register { return Load(Param(name), GP64()) }

// number is a vector of complex numbers.
type number struct{ re, im reg.VecVirtual }

// sumAndDifference returns a+b and a−b. The second takes the register of a.
func sumAndDifference(a, b reg.VecVirtual) (sum, difference reg.VecVirtual) {
	sum = width.New()
	VADDPS(b, a, sum)
	VSUBPS(b, a, a)
	return sum, a
}

func (a number) plusAndMinus(b number) (sum, difference number) {
	sum.re, difference.re = sumAndDifference(a.re, b.re)
	sum.im, difference.im = sumAndDifference(a.im, b.im)
	return sum, difference
}

func (a number) times(factor number) number {
	re := width.New()
	VMULPS(factor.re, a.re, re)
	VFNMADD231PS(factor.im, a.im, re)
	VMULPS(factor.re, a.im, a.im)
	VFMADD231PS(factor.im, a.re, a.im)
	return number{re, a.im}
}

func transform() {
	const firstAt, gapAt, factorsAt, butterflyBytes = 0, 8, 16, 40 // the layout of a kernel.butterfly
	TEXT("transform"+width.Suffix, NOSPLIT, "func(re, im *float32, rowBytes int, butterflies *int, count int)")
	Pragma("noescape")
	allRe, allIm, rowBytes := argument("re"), argument("im"), argument("rowBytes")
	butterfly, count := argument("butterflies"), argument("count")

	Label("butterfly")
	var factors [3]number
	for m := range factors {
		factors[m] = number{width.New(), width.New()}
		VBROADCASTSS(Mem{Base: butterfly, Disp: factorsAt + 8*m}, factors[m].re)
		VBROADCASTSS(Mem{Base: butterfly, Disp: factorsAt + 8*m + 4}, factors[m].im)
	}
	re, im, gap, threeGaps, left := GP64(), GP64(), GP64(), GP64(), GP64()
	MOVQ(Mem{Base: butterfly, Disp: firstAt}, re)
	IMULQ(rowBytes, re)
	LEAQ(Mem{Base: allIm, Index: re, Scale: 1}, im)
	ADDQ(allRe, re)
	MOVQ(Mem{Base: butterfly, Disp: gapAt}, gap)
	IMULQ(rowBytes, gap)
	LEAQ(Mem{Base: gap, Index: gap, Scale: 2}, threeGaps)
	MOVQ(rowBytes, left)
	at := func(part reg.Register, row int) Mem {
		first := Mem{Base: part}
		return []Mem{first, first.Idx(gap, 1), first.Idx(gap, 2), first.Idx(threeGaps, 1)}[row]
	}
	load := func(row int) number {
		z := number{width.New(), width.New()}
		VMOVUPS(at(re, row), z.re)
		VMOVUPS(at(im, row), z.im)
		return z
	}
	store := func(a, b reg.VecVirtual, sumTo, differenceTo Mem) {
		sum, difference := sumAndDifference(a, b)
		VMOVUPS(sum, sumTo)
		VMOVUPS(difference, differenceTo)
	}

	Label("columns")
	oddSum, oddDifference := load(1).times(factors[0]).plusAndMinus(load(3).times(factors[2]))
	evenSum, evenDifference := load(0).plusAndMinus(load(2).times(factors[1]))
	store(evenSum.re, oddSum.re, at(re, 0), at(re, 2))
	store(evenSum.im, oddSum.im, at(im, 0), at(im, 2))
	store(evenDifference.re, oddDifference.im, at(re, 1), at(re, 3))
	store(evenDifference.im, oddDifference.re, at(im, 3), at(im, 1))
	ADDQ(U8(width.Bytes), re)
	ADDQ(U8(width.Bytes), im)
	SUBQ(U8(width.Bytes), left)
	JNZ(LabelRef("columns"))

	ADDQ(Imm(butterflyBytes), butterfly)
	DECQ(count)
	JNZ(LabelRef("butterfly"))
	VZEROUPPER()
	RET()
}

// filterRows does as much of each run as three vectors hold.
func filterRows(parity string, join func(...Op)) {
	const vectors = 3
	const filters, runBytes = 4, 4 * 48 // kernel.RowFilters, and kernel.RowRun floats
	TEXT("filter"+parity+"Rows"+width.Suffix, NOSPLIT,
		"func(dst, src *float32, starts *int, rows int, weights *float32, reach, taps int)")
	Pragma("noescape")
	dst, src, starts, rows := argument("dst"), argument("src"), argument("starts"), argument("rows")
	weights, reach := argument("weights"), argument("reach")
	filterBytes := GP64()
	IMUL3Q(U32(runBytes), rows, filterBytes)

	Label("row")
	var sums [filters][vectors]reg.VecVirtual
	for f := range filters {
		for v := range vectors {
			sums[f][v] = width.New()
			VXORPS(sums[f][v], sums[f][v], sums[f][v])
		}
	}
	left, right, taps := GP64(), GP64(), argument("taps")
	MOVQ(Mem{Base: starts}, left)
	LEAQ(Mem{Base: src, Index: left, Scale: 4}, left)
	LEAQ(Mem{Base: left, Index: reach, Scale: 8}, right)

	Label("tap")
	var both [vectors]reg.VecVirtual
	for v := range both {
		both[v] = width.New()
		VMOVUPS(Mem{Base: right, Disp: v * width.Bytes}, both[v])
		join(Mem{Base: left, Disp: v * width.Bytes}, both[v], both[v])
	}
	for f := range filters {
		weight := width.New()
		VBROADCASTSS(Mem{Base: weights, Disp: 4 * f}, weight)
		for v := range both {
			VFMADD231PS(weight, both[v], sums[f][v])
		}
	}
	ADDQ(Imm(4*filters), weights)
	ADDQ(Imm(4), left)
	SUBQ(Imm(4), right)
	DECQ(taps)
	JNZ(LabelRef("tap"))

	to := GP64()
	MOVQ(dst, to)
	for f := range filters {
		for v := range vectors {
			VMOVUPS(sums[f][v], Mem{Base: to, Disp: v * width.Bytes})
		}
		ADDQ(filterBytes, to)
	}
	ADDQ(U32(runBytes), dst)
	ADDQ(Imm(8), starts)
	DECQ(rows)
	JNZ(LabelRef("row"))
	VZEROUPPER()
	RET()
}
