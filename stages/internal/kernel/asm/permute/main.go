// Command permute generates the kernels of permute.go. They use no vectors, but Go cannot ask for memory ahead.
package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const placeBytes, ahead = 4, 256 // kernel.swapsAhead

func main() {
	swapLast(1, MOVBQZX, func(r reg.GPVirtual, to Mem) { MOVB(r.As8(), to) })
	swapLast(4, MOVLQZX, func(r reg.GPVirtual, to Mem) { MOVL(r.As32(), to) })
	swapLast(8, MOVQ, func(r reg.GPVirtual, to Mem) { MOVQ(r, to) })
	Generate()
}

func swapLast(itemBytes uint8, load func(from, to Op), store func(reg.GPVirtual, Mem)) {
	TEXT(fmt.Sprint("swapLast", itemBytes), NOSPLIT, "func(items *byte, last int, places *uint32, count int)")
	Pragma("noescape")
	Doc("Does count swaps, at least one. swapsAhead more places follow theirs.")
	items := Mem{Base: Load(Param("items"), GP64())}
	last := Load(Param("last"), GP64())
	places := Mem{Base: Load(Param("places"), GP64())}
	count := Load(Param("count"), GP64())

	Label("swap")
	later, place, a, b := GP64(), GP64(), GP64(), GP64()
	MOVL(places.Offset(ahead*placeBytes), later.As32())
	PREFETCHT0(items.Idx(later, itemBytes))
	MOVL(places, place.As32())
	load(items.Idx(place, itemBytes), a)
	load(items.Idx(last, itemBytes), b)
	store(b, items.Idx(place, itemBytes))
	store(a, items.Idx(last, itemBytes))
	ADDQ(U8(placeBytes), places.Base)
	DECQ(last)
	DECQ(count)
	JNZ(LabelRef("swap"))
	RET()
}
