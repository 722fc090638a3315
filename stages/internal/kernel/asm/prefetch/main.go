// Command prefetch generates the kernel of prefetch.go.
package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
)

const placeBytes = 4

func main() {
	TEXT("prefetch", NOSPLIT, "func(items *byte, itemBytes int, places *uint32, count int)")
	Pragma("noescape")
	items := Mem{Base: Load(Param("items"), GP64())}
	itemBytes := Load(Param("itemBytes"), GP64())
	places := Mem{Base: Load(Param("places"), GP64())}
	count := Load(Param("count"), GP64())

	Label("place")
	offset := GP64()
	MOVL(places, offset.As32())
	IMULQ(itemBytes, offset)
	PREFETCHT0(items.Idx(offset, 1))
	ADDQ(U8(placeBytes), places.Base)
	DECQ(count)
	JNZ(LabelRef("place"))
	RET()
	Generate()
}
