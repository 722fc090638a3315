package main

const blendLanes = 8 // kernel.blendLanes

func blendBytes() *function {
	f := &function{name: "blendBytesVector"}
	return blend(f, 0, func(from scalar, to []vector) {
		low, high := to[1], to[3] // each is widened in place, after its lower half has been taken
		f.emit("FMOVD", from.at(0), high)
		f.emit("VUXTL", high.as("B8"), high.as(halves))
		f.emit("VUXTL", high.as("H4"), low.as(single))
		f.emit("VUXTL2", high.as(halves), high.as(single))
		for i, four := range []vector{low, high} {
			f.encoded(ucvtf, single, four, four)
			f.encoded(fcvtl, double, to[2*i], four)
			f.encoded(fcvtl2, double, four, four)
		}
	})
}

func blendFloats() *function {
	f := &function{name: "blendFloatsVector"}
	return blend(f, 3, func(from scalar, to []vector) { f.emit("VLD1", from.at(0), list(bytes, to...)) })
}

// blend writes the kernel for pixels of 2^pixelShift bytes. read turns a group of them into floats.
func blend(f *function, pixelShift int, read func(from scalar, to []vector)) *function {
	const groupVectors, floatBytes = blendLanes / 2, 8
	dst, rows, width := f.argument("dst"), f.argument("rows"), f.argument("width")
	weights, count, groups := f.argument("weights"), f.argument("count"), f.argument("groups")
	firsts, sums, pulls := f.vectors(groupVectors), f.vectors(groupVectors), f.vectors(groupVectors)
	weight := f.vector()
	row, nextWeight, rowsLeft := f.scalar(), f.scalar(), f.scalar()

	f.label("group")
	read(rows, firsts)
	for v, first := range firsts {
		f.emit("VMOV", first.as(bytes), sums[v].as(bytes))
	}
	f.emit("MOVD", rows, row)
	f.emit("MOVD", weights, nextWeight)
	f.emit("MOVD", count, rowsLeft)

	f.label("row")
	f.emit("ADD", width.shifted(pixelShift), row)
	f.emit("VLD1R.P", nextWeight.at(floatBytes), list(double, weight))
	read(row, pulls)
	for v, pull := range pulls {
		f.encoded(fsub, double, pull, pull, firsts[v])
		f.encoded(fmul, double, pull, pull, weight)
		f.encoded(fadd, double, sums[v], sums[v], pull)
	}
	f.repeat("row", rowsLeft)

	f.store(dst, sums...)
	f.emit("ADD", blendLanes<<pixelShift, rows)
	f.repeat("group", groups)
	f.emit("RET")
	return f
}
