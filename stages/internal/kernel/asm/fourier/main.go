// Command fourier generates the kernels of fourier.go. AVX-512 uses their AVX2 forms.
package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const vectorBytes = 32

func main() {
	transform()
	filterRows("Even", VADDPS)
	filterRows("Odd", VSUBPS)
	Generate()
}

func argument(name string) reg.Register { return Load(Param(name), GP64()) }

// number is a vector of complex numbers.
type number struct{ re, im reg.VecVirtual }

// sumAndDifference returns a+b and a−b. The second takes the register of a.
func sumAndDifference(a, b reg.VecVirtual) (sum, difference reg.VecVirtual) {
	sum = YMM()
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
	re := YMM()
	VMULPS(factor.re, a.re, re)
	VFNMADD231PS(factor.im, a.im, re)
	VMULPS(factor.re, a.im, a.im)
	VFMADD231PS(factor.im, a.re, a.im)
	return number{re, a.im}
}

func transform() {
	const firstAt, gapAt, factorsAt, butterflyBytes = 0, 8, 16, 40 // the layout of a kernel.butterfly
	TEXT("transformAssembly", NOSPLIT, "func(re, im *float32, rowBytes int, butterflies *int, count int)")
	Pragma("noescape")
	allRe, allIm, rowBytes := argument("re"), argument("im"), argument("rowBytes")
	butterfly, count := argument("butterflies"), argument("count")

	Label("butterfly")
	var factors [3]number
	for m := range factors {
		factors[m] = number{YMM(), YMM()}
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
		z := number{YMM(), YMM()}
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
	ADDQ(Imm(vectorBytes), re)
	ADDQ(Imm(vectorBytes), im)
	SUBQ(Imm(vectorBytes), left)
	JNZ(LabelRef("columns"))

	ADDQ(Imm(butterflyBytes), butterfly)
	DECQ(count)
	JNZ(LabelRef("butterfly"))
	VZEROUPPER()
	RET()
}

func filterRows(parity string, join func(...Op)) {
	const filters, vectors = 4, 3 // kernel.RowFilters, and kernel.RowRun floats
	TEXT("filter"+parity+"RowsAssembly", NOSPLIT,
		"func(dst, src *float32, starts *int, rows int, weights *float32, reach, taps int)")
	Pragma("noescape")
	dst, src, starts, rows := argument("dst"), argument("src"), argument("starts"), argument("rows")
	weights, reach := argument("weights"), argument("reach")
	filterBytes := GP64()
	IMUL3Q(Imm(vectors*vectorBytes), rows, filterBytes)

	Label("row")
	var sums [filters][vectors]reg.VecVirtual
	for f := range filters {
		for v := range vectors {
			sums[f][v] = YMM()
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
		both[v] = YMM()
		VMOVUPS(Mem{Base: right, Disp: v * vectorBytes}, both[v])
		join(Mem{Base: left, Disp: v * vectorBytes}, both[v], both[v])
	}
	for f := range filters {
		weight := YMM()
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
			VMOVUPS(sums[f][v], Mem{Base: to, Disp: v * vectorBytes})
		}
		ADDQ(filterBytes, to)
	}
	ADDQ(Imm(vectors*vectorBytes), dst)
	ADDQ(Imm(8), starts)
	DECQ(rows)
	JNZ(LabelRef("row"))
	VZEROUPPER()
	RET()
}
