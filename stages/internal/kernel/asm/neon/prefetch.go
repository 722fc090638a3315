package main

func prefetch() *function {
	const placeBytes = 4
	f := &function{name: "prefetch"}
	items, itemBytes := f.argument("items"), f.argument("itemBytes")
	places, count := f.argument("places"), f.argument("count")
	address := f.scalar()

	f.label("place")
	f.emit("MOVWU.P", places.at(placeBytes), address)
	f.emit("MUL", itemBytes, address)
	f.emit("ADD", items, address)
	f.emit("PRFM", address.at(0), "PLDL2KEEP")
	f.repeat("place", count)
	f.emit("RET")
	return f
}
