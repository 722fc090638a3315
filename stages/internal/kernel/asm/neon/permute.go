package main

import "fmt"

// swapLast takes items of 1 << shift bytes, and the instruction that moves one.
func swapLast(shift int, move string) *function {
	const placeBytes, ahead = 4, 256 // kernel.swapsAhead
	itemBytes := 1 << shift
	f := &function{name: fmt.Sprint("swapLast", itemBytes)}
	items, last := f.argument("items"), f.argument("last")
	places, count := f.argument("places"), f.argument("count")
	later, place, a, b := f.scalar(), f.scalar(), f.scalar(), f.scalar()
	toAddress := func(position scalar) { f.emit("ADD", position.shifted(shift), items, position) }
	toAddress(last)

	f.label("swap")
	f.emit("MOVWU", places.at(ahead*placeBytes), later)
	toAddress(later)
	f.emit("PRFM", later.at(0), "PLDL1KEEP")
	f.emit("MOVWU.P", places.at(placeBytes), place)
	toAddress(place)
	f.emit(move, place.at(0), a)
	f.emit(move, last.at(0), b)
	f.emit(move, b, place.at(0))
	f.emit(move, a, last.at(0))
	f.emit("SUB", itemBytes, last)
	f.repeat("swap", count)
	f.emit("RET")
	return f
}
