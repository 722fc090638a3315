// Command largest generates the kernels of largest.go.
package main

import (
	"fmt"
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/xp/xp/stages/internal/kernel/asm/lanes"
)

// widest is the most vectors in a block: each needs two registers.
const widest = 6

func main() {
	for _, width := range lanes.Widths {
		TEXT("sumLargest"+width.Suffix, NOSPLIT,
			"func(dst, src []float32, starts []int, weights []float32, shifts []int) float32")
		Doc("dst is at least one vector, and starts and shifts are not empty.")
		Pragma("noescape")
		place := GP64()
		XORQ(place, place)
		highest := width.Repeated(math.Float32bits(float32(math.Inf(-1))))

		// Each block is the widest that what is left needs.
		Label("next")
		left := Load(Param("dst").Len(), GP64())
		SUBQ(place, left)
		for vectors := widest; vectors > 0; vectors-- {
			CMPQ(left, Imm(uint64((vectors-1)*width.Bytes/4)))
			JGT(LabelRef(fmt.Sprint("block", vectors)))
		}
		returnLargest(width, highest)
		for vectors := widest; vectors > 0; vectors-- {
			block(width, vectors, place, left, highest)
		}
	}
	Generate()
}

// returnLargest halves a vector until one lane is left.
func returnLargest(width lanes.Width, v reg.VecVirtual) {
	width.Fold(v, VMAXPS)
	half := XMM()
	VMOVHLPS(v.AsX(), v.AsX(), half)
	VMAXPS(half, v.AsX(), v.AsX())
	VMOVSHDUP(v.AsX(), half)
	VMAXSS(half, v.AsX(), v.AsX())
	VZEROUPPER()
	Store(v.AsX(), ReturnIndex(0))
	RET()
}

// block writes the code for that many vectors from place on. Where they would pass the end, the last one overlaps the
// one before.
func block(width lanes.Width, vectors int, place, left reg.Register, highest reg.VecVirtual) {
	name, size := fmt.Sprint("block", vectors), width.Bytes/4
	Label(name)
	last := GP64()
	MOVQ(U32(vectors*size), last)
	CMPQ(left, last)
	CMOVQLT(left, last)
	SUBQ(Imm(uint64(size)), last)
	at := func(base reg.Register, v int) Mem {
		if v == vectors-1 {
			return Mem{Base: base, Index: last, Scale: 4}
		}
		return Mem{Base: base, Disp: v * width.Bytes}
	}

	sums, largest := make([]reg.VecVirtual, vectors), make([]reg.VecVirtual, vectors)
	for v := range sums {
		sums[v], largest[v] = width.Zero(), width.New()
	}
	m := GP64()
	XORQ(m, m)

	Label(name + "Start")
	start, src := Load(Param("starts").Base(), GP64()), Load(Param("src").Base(), GP64())
	MOVQ(Mem{Base: start, Index: m, Scale: 8}, start)
	ADDQ(place, start)
	LEAQ(Mem{Base: src, Index: start, Scale: 4}, src)
	shifts, count := Load(Param("shifts").Base(), GP64()), Load(Param("shifts").Len(), GP64())
	takeShift := func(take func(from Mem, to reg.VecVirtual)) {
		run := GP64()
		MOVQ(Mem{Base: shifts, Index: count, Scale: 8, Disp: -8}, run)
		LEAQ(Mem{Base: src, Index: run, Scale: 4}, run)
		for v := range largest {
			take(at(run, v), largest[v])
		}
		DECQ(count)
	}
	takeShift(func(from Mem, to reg.VecVirtual) { VMOVUPS(from, to) })
	JZ(LabelRef(name + "Add"))
	Label(name + "Shift")
	takeShift(func(from Mem, to reg.VecVirtual) { VMAXPS(from, to, to) })
	JNZ(LabelRef(name + "Shift"))

	Label(name + "Add")
	weight := width.New()
	VBROADCASTSS(Mem{Base: Load(Param("weights").Base(), GP64()), Index: m, Scale: 4}, weight)
	for v := range sums {
		VMULPS(weight, largest[v], largest[v])
		VADDPS(largest[v], sums[v], sums[v])
	}
	INCQ(m)
	CMPQ(m, Load(Param("starts").Len(), GP64()))
	JLT(LabelRef(name + "Start"))

	dst := Load(Param("dst").Base(), GP64())
	LEAQ(Mem{Base: dst, Index: place, Scale: 4}, dst)
	for v := range sums {
		VMOVUPS(sums[v], at(dst, v))
		VMAXPS(sums[v], highest, highest)
	}
	ADDQ(Imm(uint64(vectors*size)), place)
	JMP(LabelRef("next"))
}
