// Command pairs generates the kernels of pairs.go.
package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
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
		TEXT("filterPairs"+width.Suffix, NOSPLIT,
			"func(dst *float64, n int, src *float64, pairs *int, count int, odd bool)")
		Doc("n is at least three vectors, and count at least 1.")
		Pragma("noescape")
		CMPB(Load(Param("odd"), GP8()), Imm(0))
		JNE(LabelRef("odd"))
		run(width, "even", VADDPD)
		run(width, "odd", VSUBPD)
	}
	Generate()
}

// run writes the loop over blocks of places. The last block overlaps the one before, so that nothing is left over.
func run(width lanes.Width, name string, join func(...Op)) {
	Label(name)
	block := vectors * width.Bytes / 8
	n, place, last := Load(Param("n"), GP64()), GP64(), GP64()
	XORQ(place, place)
	LEAQ(Mem{Base: n, Disp: -block}, last)

	Label(name + "Block")
	CMPQ(place, last)
	CMOVQGT(last, place)
	sums := sumPairs(width, name, join, place)
	dst := Load(Param("dst"), GP64())
	LEAQ(Mem{Base: dst, Index: place, Scale: 8}, dst)
	for f := range filters {
		for v := range vectors {
			VMOVUPD(sums[f][v], Mem{Base: dst, Disp: v * width.Bytes})
		}
		LEAQ(Mem{Base: dst, Index: n, Scale: 8}, dst)
	}
	ADDQ(Imm(uint64(block)), place)
	CMPQ(place, n)
	JLT(LabelRef(name + "Block"))
	VZEROUPPER()
	RET()
}

func sumPairs(
	width lanes.Width, name string, join func(...Op), place reg.Register,
) (sums [filters][vectors]reg.VecVirtual) {
	for f := range filters {
		for v := range vectors {
			sums[f][v] = width.Zero()
		}
	}
	src := Load(Param("src"), GP64())
	LEAQ(Mem{Base: src, Index: place, Scale: 8}, src)
	pair, count := Load(Param("pairs"), GP64()), Load(Param("count"), GP64())

	Label(name + "Pair")
	left, right := GP64(), GP64()
	MOVQ(Mem{Base: pair, Disp: leftAt}, left)
	MOVQ(Mem{Base: pair, Disp: rightAt}, right)
	var both [vectors]reg.VecVirtual
	for v := range both {
		both[v] = width.New()
		VMOVUPD(Mem{Base: src, Index: left, Scale: 8, Disp: v * width.Bytes}, both[v])
		join(Mem{Base: src, Index: right, Scale: 8, Disp: v * width.Bytes}, both[v], both[v])
	}
	for f := range filters {
		weight := width.New()
		VBROADCASTSD(Mem{Base: pair, Disp: weightsAt + 8*f}, weight)
		for v := range both {
			VFMADD231PD(weight, both[v], sums[f][v])
		}
	}
	ADDQ(Imm(pairBytes), pair)
	DECQ(count)
	JNZ(LabelRef(name + "Pair"))
	return sums
}
