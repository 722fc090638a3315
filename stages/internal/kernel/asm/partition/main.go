// Command partition generates the kernels of partition.go.
package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
)

func main() {
	pickBits()
	partition()
	Generate()
}

// pickBits uses plain loads, which are quicker than a gather on many processors.
func pickBits() {
	const step = 16
	TEXT("pickBitsBMI2", NOSPLIT, "func(marks, set []uint64, items []uint32)")
	Pragma("noescape")
	Doc("Takes a multiple of 16 items, and not none.")
	marks, set := Load(Param("marks").Base(), GP64()), Load(Param("set").Base(), GP64())
	items, left := Load(Param("items").Base(), GP64()), Load(Param("items").Len(), GP64())
	wordShift, bits := GP64(), GP32()
	MOVL(U32(6), wordShift.As32())

	Label("next")
	XORL(bits, bits)
	for i := step - 1; i >= 0; i-- {
		item, word := GP64(), GP64()
		MOVL(Mem{Base: items, Disp: 4 * i}, item.As32())
		SHRXQ(wordShift, item, word)
		MOVQ(Mem{Base: set, Index: word, Scale: 8}, word)
		BTQ(item, word)
		ADCL(bits, bits)
	}
	MOVW(bits.As16(), Mem{Base: marks})
	ADDQ(U8(step/8), marks)
	ADDQ(U8(4*step), items)
	SUBQ(U8(step), left)
	JNZ(LabelRef("next"))
	RET()
}

func partition() {
	TEXT("partitionAVX2", NOSPLIT, "func(dst, items []uint32, marks []uint64, orders *uint8) int")
	Pragma("noescape")
	Doc("Takes a multiple of eight items, with room in dst for eight more, and returns how many went to the front.")
	dst, back := Load(Param("dst").Base(), GP64()), Load(Param("dst").Len(), GP64())
	items, left := Load(Param("items").Base(), GP64()), Load(Param("items").Len(), GP64())
	marks, orders := Load(Param("marks").Base(), GP64()), Load(Param("orders"), GP64())
	front, bits, dealt := GP64(), GP64(), YMM()
	XORL(front.As32(), front.As32())

	Label("next")
	MOVBLZX(Mem{Base: marks}, bits.As32())
	VPMOVZXBD(Mem{Base: orders, Index: bits, Scale: 8}, dealt)
	VPERMD(Mem{Base: items}, dealt, dealt)
	VMOVUPS(dealt, Mem{Base: dst, Index: front, Scale: 4})
	VMOVUPS(dealt, Mem{Base: dst, Index: back, Scale: 4, Disp: -32})
	POPCNTL(bits.As32(), bits.As32())
	ADDQ(U8(8), front)
	SUBQ(bits, front)
	SUBQ(bits, back)
	INCQ(marks)
	ADDQ(U8(32), items)
	SUBQ(U8(8), left)
	JNZ(LabelRef("next"))

	Store(front, ReturnIndex(0))
	VZEROUPPER()
	RET()
}
