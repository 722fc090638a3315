// Command pairs writes the assembly of kernel.FilterPairs.
package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/xp/xp/stages/internal/kernel/asm/lanes"
)

const (
	filters = 4
	vectors = 3 // with the filters, twelve sums: as many as AVX2 has room for

	// The layout of a kernel.Pair.
	leftAt, rightAt, weightsAt = 0, 8, 16
	pairBytes                  = weightsAt + 8*filters
)

func main() {
	for _, width := range lanes.Widths {
		build.TEXT("filterPairs"+width.Suffix, build.NOSPLIT, "func(dst *float64, n int, src *float64, pairs *int, count int, odd bool)")
		build.Doc("n is at least three vectors, and count at least 1.")
		build.Pragma("noescape")
		build.CMPB(build.Load(build.Param("odd"), build.GP8()), operand.Imm(0))
		build.JNE(operand.LabelRef("odd"))
		run(width, "even", build.VADDPD)
		run(width, "odd", build.VSUBPD)
	}
	build.Generate()
}

// run writes the loop over blocks of places. The last block overlaps the one before, so that nothing is left over.
func run(width lanes.Width, name string, join func(...operand.Op)) {
	build.Label(name)
	block := vectors * width.Bytes / 8
	n, place, last := build.Load(build.Param("n"), build.GP64()), build.GP64(), build.GP64()
	build.XORQ(place, place)
	build.LEAQ(operand.Mem{Base: n, Disp: -block}, last)

	build.Label(name + "Block")
	build.CMPQ(place, last)
	build.CMOVQGT(last, place)
	sums := sumPairs(width, name, join, place)
	dst := build.Load(build.Param("dst"), build.GP64())
	build.LEAQ(operand.Mem{Base: dst, Index: place, Scale: 8}, dst)
	for f := range filters {
		for v := range vectors {
			build.VMOVUPD(sums[f][v], operand.Mem{Base: dst, Disp: v * width.Bytes})
		}
		build.LEAQ(operand.Mem{Base: dst, Index: n, Scale: 8}, dst)
	}
	build.ADDQ(operand.Imm(uint64(block)), place)
	build.CMPQ(place, n)
	build.JLT(operand.LabelRef(name + "Block"))
	build.VZEROUPPER()
	build.RET()
}

func sumPairs(width lanes.Width, name string, join func(...operand.Op), place reg.Register) (sums [filters][vectors]reg.VecVirtual) {
	for f := range filters {
		for v := range vectors {
			sums[f][v] = width.Zero()
		}
	}
	src := build.Load(build.Param("src"), build.GP64())
	build.LEAQ(operand.Mem{Base: src, Index: place, Scale: 8}, src)
	pair, count := build.Load(build.Param("pairs"), build.GP64()), build.Load(build.Param("count"), build.GP64())

	build.Label(name + "Pair")
	left, right := build.GP64(), build.GP64()
	build.MOVQ(operand.Mem{Base: pair, Disp: leftAt}, left)
	build.MOVQ(operand.Mem{Base: pair, Disp: rightAt}, right)
	var both [vectors]reg.VecVirtual
	for v := range both {
		both[v] = width.New()
		build.VMOVUPD(operand.Mem{Base: src, Index: left, Scale: 8, Disp: v * width.Bytes}, both[v])
		join(operand.Mem{Base: src, Index: right, Scale: 8, Disp: v * width.Bytes}, both[v], both[v])
	}
	for f := range filters {
		weight := width.New()
		build.VBROADCASTSD(operand.Mem{Base: pair, Disp: weightsAt + 8*f}, weight)
		for v := range both {
			build.VFMADD231PD(weight, both[v], sums[f][v])
		}
	}
	build.ADDQ(operand.Imm(pairBytes), pair)
	build.DECQ(count)
	build.JNZ(operand.LabelRef(name + "Pair"))
	return sums
}
