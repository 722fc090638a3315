// Command largest writes the assembly of kernel.SumLargest.
package main

import (
	"fmt"
	"math"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/xp/xp/stages/internal/kernel/asm/lanes"
)

// widest is the most vectors in a block: each needs two registers.
const widest = 6

func main() {
	for _, width := range lanes.Widths {
		build.TEXT("sumLargest"+width.Suffix, build.NOSPLIT, "func(dst, src []float32, starts []int, weights []float32, shifts []int) float32")
		build.Doc("dst is at least one vector, and starts and shifts are not empty.")
		build.Pragma("noescape")
		place := build.GP64()
		build.XORQ(place, place)
		highest, lowest := width.New(), build.GP32()
		build.MOVL(operand.U32(math.Float32bits(float32(math.Inf(-1)))), lowest)
		build.VMOVD(lowest, highest.AsX())
		build.VBROADCASTSS(highest.AsX(), highest)

		// Each block is the widest that what is left needs.
		build.Label("next")
		left := build.Load(build.Param("dst").Len(), build.GP64())
		build.SUBQ(place, left)
		for vectors := widest; vectors > 0; vectors-- {
			build.CMPQ(left, operand.Imm(uint64((vectors-1)*width.Bytes/4)))
			build.JGT(operand.LabelRef(fmt.Sprint("block", vectors)))
		}
		returnLargest(width, highest)
		for vectors := widest; vectors > 0; vectors-- {
			block(width, vectors, place, left, highest)
		}
	}
	build.Generate()
}

// returnLargest halves a vector until one lane is left.
func returnLargest(width lanes.Width, v reg.VecVirtual) {
	half := width.New()
	if width.Wide() {
		build.VEXTRACTF64X4(operand.Imm(1), v, half.AsY())
		build.VMAXPS(half.AsY(), v.AsY(), v.AsY())
	}
	build.VEXTRACTF128(operand.Imm(1), v.AsY(), half.AsX())
	build.VMAXPS(half.AsX(), v.AsX(), v.AsX())
	build.VMOVHLPS(v.AsX(), v.AsX(), half.AsX())
	build.VMAXPS(half.AsX(), v.AsX(), v.AsX())
	build.VMOVSHDUP(v.AsX(), half.AsX())
	build.VMAXSS(half.AsX(), v.AsX(), v.AsX())
	build.VZEROUPPER()
	build.Store(v.AsX(), build.ReturnIndex(0))
	build.RET()
}

// block writes the code for that many vectors from place on. Where they would pass the end, the last one overlaps the one before.
func block(width lanes.Width, vectors int, place, left reg.Register, highest reg.VecVirtual) {
	name, size := fmt.Sprint("block", vectors), width.Bytes/4
	build.Label(name)
	last := build.GP64()
	build.MOVQ(operand.U32(vectors*size), last)
	build.CMPQ(left, last)
	build.CMOVQLT(left, last)
	build.SUBQ(operand.Imm(uint64(size)), last)
	at := func(base reg.Register, v int) operand.Mem {
		if v == vectors-1 {
			return operand.Mem{Base: base, Index: last, Scale: 4}
		}
		return operand.Mem{Base: base, Disp: v * width.Bytes}
	}

	sums, largest := make([]reg.VecVirtual, vectors), make([]reg.VecVirtual, vectors)
	for v := range sums {
		sums[v], largest[v] = width.Zero(), width.New()
	}
	m := build.GP64()
	build.XORQ(m, m)

	build.Label(name + "Start")
	start, src := build.Load(build.Param("starts").Base(), build.GP64()), build.Load(build.Param("src").Base(), build.GP64())
	build.MOVQ(operand.Mem{Base: start, Index: m, Scale: 8}, start)
	build.ADDQ(place, start)
	build.LEAQ(operand.Mem{Base: src, Index: start, Scale: 4}, src)
	shifts, count := build.Load(build.Param("shifts").Base(), build.GP64()), build.Load(build.Param("shifts").Len(), build.GP64())
	takeShift := func(take func(from operand.Mem, to reg.VecVirtual)) {
		run := build.GP64()
		build.MOVQ(operand.Mem{Base: shifts, Index: count, Scale: 8, Disp: -8}, run)
		build.LEAQ(operand.Mem{Base: src, Index: run, Scale: 4}, run)
		for v := range largest {
			take(at(run, v), largest[v])
		}
		build.DECQ(count)
	}
	takeShift(func(from operand.Mem, to reg.VecVirtual) { build.VMOVUPS(from, to) })
	build.JZ(operand.LabelRef(name + "Add"))
	build.Label(name + "Shift")
	takeShift(func(from operand.Mem, to reg.VecVirtual) { build.VMAXPS(from, to, to) })
	build.JNZ(operand.LabelRef(name + "Shift"))

	build.Label(name + "Add")
	weight := width.New()
	build.VBROADCASTSS(operand.Mem{Base: build.Load(build.Param("weights").Base(), build.GP64()), Index: m, Scale: 4}, weight)
	for v := range sums {
		build.VMULPS(weight, largest[v], largest[v])
		build.VADDPS(largest[v], sums[v], sums[v])
	}
	build.INCQ(m)
	build.CMPQ(m, build.Load(build.Param("starts").Len(), build.GP64()))
	build.JLT(operand.LabelRef(name + "Start"))

	dst := build.Load(build.Param("dst").Base(), build.GP64())
	build.LEAQ(operand.Mem{Base: dst, Index: place, Scale: 4}, dst)
	for v := range sums {
		build.VMOVUPS(sums[v], at(dst, v))
		build.VMAXPS(sums[v], highest, highest)
	}
	build.ADDQ(operand.Imm(uint64(vectors*size)), place)
	build.JMP(operand.LabelRef("next"))
}
