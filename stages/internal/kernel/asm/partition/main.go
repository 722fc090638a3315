// Command partition generates the kernel that deals items out by a bit.
package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
)

func main() {
	TEXT("partitionAVX2", NOSPLIT, "func(dst, items []uint32, set, marks []uint64, orders *uint8) int")
	Pragma("noescape")
	Doc("Takes a multiple of eight items, with room in dst for eight more, and returns how many went to the front.")
	dst, back := Load(Param("dst").Base(), GP64()), Load(Param("dst").Len(), GP64())
	items, end := Load(Param("items").Base(), GP64()), Load(Param("items").Len(), GP64())
	set, marks, orders := Load(Param("set").Base(), GP64()), Load(Param("marks").Base(), GP64()), Load(Param("orders"), GP64())
	LEAQ(Mem{Base: items, Index: end, Scale: 4}, end)
	front, wordShift := GP64(), GP64()
	XORL(front.As32(), front.As32())
	MOVL(U32(6), wordShift.As32())

	Label("eight")
	bits := GP64()
	XORL(bits.As32(), bits.As32())
	// Plain loads are quicker than a gather on many processors.
	for i := 7; i >= 0; i-- {
		item, word := GP64(), GP64()
		MOVL(Mem{Base: items, Disp: 4 * i}, item.As32())
		SHRXQ(wordShift, item, word)
		MOVQ(Mem{Base: set, Index: word, Scale: 8}, word)
		BTQ(item, word)
		ADCL(bits.As32(), bits.As32())
	}
	MOVB(bits.As8(), Mem{Base: marks})
	dealt := YMM()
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
	CMPQ(items, end)
	JB(LabelRef("eight"))

	Store(front, ReturnIndex(0))
	VZEROUPPER()
	RET()
	Generate()
}
