// Command overlap generates the kernels of overlap.go and overlap_shares.go.
package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/xp/xp/stages/internal/kernel/asm/lanes"
)

func main() {
	for _, width := range lanes.Widths {
		overlap(width)
		similarities(width)
		overlaps(width)
		overlapsOfTwo(width)
		addScaled(width)
		highest(width)
	}
	avx2, avx512 := lanes.Widths[0], lanes.Widths[1]
	reaching(avx2)
	reachingCompressed(avx512)
	shares(avx2)
	poolSquares(avx2)
	overlapsOf(avx2)
	reached(avx2)
	Generate()
}

func base(slice string) Mem {
	return Mem{Base: Load(Param(slice).Base(), GP64())}
}

func length(slice string) reg.Register { return Load(Param(slice).Len(), GP64()) }

func address(parameter string) Mem {
	resolved, err := Param(parameter).Resolve()
	if err != nil {
		panic(err)
	}
	return resolved.Addr
}

// while repeats body, and takes step from left each time, as long as that much is left.
func while(label string, left reg.Register, step int, body func()) {
	CMPQ(left, U32(step))
	JL(LabelRef(label + "_done"))
	Label(label)
	body()
	SUBQ(U32(step), left)
	CMPQ(left, U32(step))
	JGE(LabelRef(label))
	Label(label + "_done")
}

func advance(bytes int, pointers ...Mem) {
	for _, pointer := range pointers {
		ADDQ(U32(bytes), pointer.Base)
	}
}

// firstLanes returns an AVX-512 mask of that many lanes, which may be none.
func firstLanes(count reg.Register) reg.Register {
	bits, mask := GP64(), K()
	MOVQ(I32(-1), bits)
	BZHIQ(count, bits, bits)
	KMOVB(bits.As32(), mask)
	return mask
}

func overlap(width lanes.Width) {
	TEXT("overlap"+width.Suffix, NOSPLIT, "func(scale float64, x, y []float64) float64")
	Pragma("noescape")
	x, y, left := base("x"), base("y"), length("x")
	scale := width.New()
	VBROADCASTSD(address("scale"), scale)
	sum := sumOfMinima(width, scale, x, y, left)
	VZEROUPPER()
	Store(sum, ReturnIndex(0))
	RET()
}

func similarities(width lanes.Width) {
	TEXT("similarities"+width.Suffix, NOSPLIT,
		"func(dst, x []float64, xTotal float64, y, totals []float64, chosen []int32)")
	Pragma("noescape")
	out, totals, chosen, left := base("dst"), base("totals"), base("chosen"), length("chosen")
	while("chosen", left, 1, func() {
		k, size, total, scale := GP64(), length("x"), XMM(), width.New()
		MOVL(chosen, k.As32())
		VMOVSD(totals.Idx(k, 8), total)
		VDIVSD(address("xTotal"), total, scale.AsX())
		VBROADCASTSD(scale.AsX(), scale)
		y := base("y")
		IMULQ(size, k)
		LEAQ(y.Idx(k, 8), y.Base)
		sum := sumOfMinima(width, scale, base("x"), y, size)
		VDIVSD(total, sum, sum)
		VMOVSD(sum, out)
		advance(8, out)
		advance(4, chosen)
	})
	VZEROUPPER()
	RET()
}

// sumOfMinima returns the register that holds Σ min(scale·x, y). It uses up x, y and their length.
func sumOfMinima(width lanes.Width, scale reg.VecVirtual, x, y Mem, left reg.Register) reg.Register {
	sums := []reg.VecVirtual{width.Zero(), width.Zero(), width.Zero(), width.Zero()}
	add := func(sums []reg.VecVirtual) func() {
		return func() {
			for i, sum := range sums {
				v := width.New()
				VMULPD(x.Offset(i*width.Bytes), scale, v)
				VMINPD(y.Offset(i*width.Bytes), v, v)
				VADDPD(v, sum, sum)
			}
			advance(len(sums)*width.Bytes, x, y)
		}
	}
	while("fours", left, len(sums)*width.Bytes/8, add(sums))
	while("ones", left, width.Bytes/8, add(sums[:1]))
	if width.Wide() {
		rest, v := firstLanes(left), width.New()
		VMULPD_Z(x, scale, rest, v)
		VMINPD_Z(y, v, rest, v)
		VADDPD(v, sums[3], sums[3])
	}
	VADDPD(sums[1], sums[0], sums[0])
	VADDPD(sums[3], sums[2], sums[2])
	VADDPD(sums[2], sums[0], sums[0])
	width.Fold(sums[0], VADDPD)
	sum, v := sums[0].AsX(), XMM()
	VUNPCKHPD(sum, sum, v)
	VADDSD(v, sum, sum)
	if width.Wide() {
		return sum
	}
	while("tail", left, 1, func() {
		VMULSD(x, scale.AsX(), v)
		VMINSD(y, v, v)
		VADDSD(v, sum, sum)
		advance(8, x, y)
	})
	return sum
}

func poolSquares(width lanes.Width) {
	TEXT("poolSquares"+width.Suffix, NOSPLIT, "func(dst, x []float64, width int) float64")
	Pragma("noescape")
	dst, upper, left := base("dst"), base("x"), length("x")
	columns := Load(Param("width"), GP64())
	lower := upper.Idx(columns, 8)
	total := XMM()
	VXORPD(total, total, total)
	// keep stores some pools that are in a register, and moves on past their pixels.
	keep := func(store func(...Op), pools reg.Register, count, pixels int) {
		store(pools, dst)
		for i := range count {
			VADDSD(dst.Offset(8*i), total, total)
		}
		advance(8*count, dst)
		advance(8*pixels, upper)
	}
	columnSums := func(v reg.VecVirtual, offset int) reg.VecVirtual {
		VMOVUPD(upper.Offset(offset), v)
		VADDPD(lower.Offset(offset), v, v)
		return v
	}

	Label("rows")
	across := GP64()
	MOVQ(columns, across)
	while("eights", across, 8, func() {
		pools, right := columnSums(width.New(), 0), columnSums(width.New(), width.Bytes)
		VHADDPD(right, pools, pools)
		VPERMPD(U8(0b11_01_10_00), pools, pools) // adding interleaves the 128-bit halves
		keep(VMOVUPD, pools, 4, 8)
	})
	while("twos", across, 2, func() {
		pool, right := columnSums(XMM(), 0), XMM()
		VUNPCKHPD(pool, pool, right)
		VADDSD(right, pool, pool)
		keep(VMOVSD, pool, 1, 2)
	})
	while("odd", across, 1, func() {
		pool := XMM()
		VMOVSD(upper, pool)
		VADDSD(lower, pool, pool)
		keep(VMOVSD, pool, 1, 1)
	})
	LEAQ(lower, upper.Base)
	SUBQ(columns, left)
	SUBQ(columns, left)
	JG(LabelRef("rows"))
	VZEROUPPER()
	Store(total, ReturnIndex(0))
	RET()
}

func addScaled(width lanes.Width) {
	TEXT("addScaled"+width.Suffix, NOSPLIT, "func(dst []float64, scale float64, x []float64)")
	Pragma("noescape")
	dst, x, left := base("dst"), base("x"), length("x")
	scale := width.New()
	VBROADCASTSD(address("scale"), scale)
	for _, vectors := range []int{4, 1} {
		while(fmt.Sprint("vectors", vectors), left, vectors*width.Bytes/8, func() {
			for i := range vectors {
				v := width.New()
				VMULPD(x.Offset(i*width.Bytes), scale, v)
				VADDPD(dst.Offset(i*width.Bytes), v, v)
				VMOVUPD(v, dst.Offset(i*width.Bytes))
			}
			advance(vectors*width.Bytes, dst, x)
		})
	}
	if width.Wide() {
		rest, v := firstLanes(left), width.New()
		VMULPD_Z(x, scale, rest, v)
		VADDPD_Z(dst, v, rest, v)
		VMOVUPD(v, rest, dst)
	} else {
		while("tail", left, 1, func() {
			v := XMM()
			VMULSD(x, scale.AsX(), v)
			VADDSD(dst, v, v)
			VMOVSD(v, dst)
			advance(8, dst, x)
		})
	}
	VZEROUPPER()
	RET()
}
