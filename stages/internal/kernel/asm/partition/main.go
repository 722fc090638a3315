// Command partition generates the kernels of partition.go.
package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/xp/xp/stages/internal/kernel/asm/lanes"
)

const (
	vectorItems = 8
	step        = 4 // vectors in one turn of the loop
)

func main() {
	partition()
	partitionBy()
	partitionBySmall()
	Generate()
}

func partition() {
	TEXT("partitionAVX2", NOSPLIT, "func(dst, items []uint32, marks []uint64, orders *uint8) int")
	dealAll(func(bits reg.GPVirtual, _, marks Mem) { MOVBLZX(marks, bits.As32()) })
}

// partitionBy loads the 32 bits round each item's own into a lane, and shifts that one to the top of the lane.
// Plain loads are quicker than a gather on many processors.
func partitionBy() {
	TEXT("partitionByAVX2", NOSPLIT, "func(dst, items []uint32, marks, set []uint64, orders *uint8) int")
	set, wordShift := Load(Param("set").Base(), GP64()), GP32()
	MOVL(U32(5), wordShift)
	lastBit := lanes.Widths[0].Repeated(31)

	dealAll(func(bits reg.GPVirtual, items, marks Mem) {
		load := func(lane int) reg.VecVirtual {
			place, word := GP64(), YMM()
			SHRXL(wordShift, items.Offset(4*lane), place.As32())
			VPBROADCASTD(Mem{Base: set, Index: place, Scale: 4}, word)
			return word
		}
		words, toTop := load(0), YMM()
		for lane := 1; lane < vectorItems; lane++ {
			VPBLENDD(U8(1<<lane), load(lane), words, words)
		}
		VMOVUPS(items, toTop)
		VPANDN(lastBit, toTop, toTop)
		VPSLLVD(toTop, words, words)
		VMOVMSKPS(words, bits.As32())
		MOVB(bits.As8(), marks)
	})
}

// dealAll reorders eight items at a time by the bits that findMarks gives them, and stores them at both ends.
func dealAll(findMarks func(bits reg.GPVirtual, items, marks Mem)) {
	Pragma("noescape")
	Doc("Takes a multiple of 32 items, with room in dst for eight more, and returns how many went to the front.")
	dst, back := Load(Param("dst").Base(), GP64()), Load(Param("dst").Len(), GP64())
	items, left := Load(Param("items").Base(), GP64()), Load(Param("items").Len(), GP64())
	marks, orders := Load(Param("marks").Base(), GP64()), Load(Param("orders"), GP64())
	front := GP64()
	XORL(front.As32(), front.As32())

	Label("next")
	for v := range step {
		eight := Mem{Base: items, Disp: 4 * vectorItems * v}
		bits, dealt := GP64(), YMM()
		findMarks(bits, eight, Mem{Base: marks, Disp: v})
		VPMOVZXBD(Mem{Base: orders, Index: bits, Scale: 8}, dealt)
		VPERMD(eight, dealt, dealt)
		VMOVUPS(dealt, Mem{Base: dst, Index: front, Scale: 4, Disp: eight.Disp})
		VMOVUPS(dealt, Mem{Base: dst, Index: back, Scale: 4, Disp: -4 * vectorItems})
		POPCNTL(bits.As32(), bits.As32())
		SUBQ(bits, front)
		SUBQ(bits, back)
	}
	ADDQ(U8(step*vectorItems), front)
	ADDQ(U8(step), marks)
	ADDQ(U32(4*step*vectorItems), items)
	SUBQ(U8(step*vectorItems), left)
	JNZ(LabelRef("next"))

	Store(front, ReturnIndex(0))
	VZEROUPPER()
	RET()
}
