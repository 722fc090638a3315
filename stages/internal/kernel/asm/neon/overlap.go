package main

import "slices"

// rowVectors hold kernel.OverlapWidth numbers of 16 bits.
const rowVectors = 8

func overlap() *function {
	const groupVectors = 4
	f := &function{name: "overlapNEON"}
	scaleBits, x, y, groups := f.argument("scale"), f.argument("x"), f.argument("y"), f.argument("groups")
	sums, xs, ys := f.vectors(groupVectors), f.vectors(groupVectors), f.vectors(groupVectors)
	scale := f.vector()
	f.emit("VDUP", scaleBits, scale.as(double))
	f.zero(sums...)

	f.label("group")
	f.load(x, xs...)
	f.load(y, ys...)
	for v, sum := range sums {
		f.encoded(fmul, double, xs[v], xs[v], scale)
		f.encoded(fmin, double, xs[v], xs[v], ys[v])
		f.encoded(fadd, double, sum, sum, xs[v])
	}
	f.repeat("group", groups)

	total, upper := sums[0], xs[0]
	for _, sum := range sums[1:] {
		f.encoded(fadd, double, total, total, sum)
	}
	f.emit("VDUP", total.lane(double, 1), upper.as(double))
	f.emit("FADDD", upper, total)
	f.emit("FMOVD", total, f.result(8))
	f.emit("RET")
	return f
}

func overlaps() *function {
	f := &function{name: "overlapsNEON"}
	dst, terms, termCount := f.argument("sums"), f.argument("terms"), f.argument("termCount")
	panel, panelBytes, panelCount := f.argument("panels"), f.argument("panelBytes"), f.argument("panelCount")
	sums, entries := f.vectors(rowVectors), f.vectors(rowVectors)
	value, largest := f.vector(), f.vector()
	term, left, row := f.scalar(), f.scalar(), f.scalar()
	f.zero(largest)

	f.label("panel")
	f.zero(sums...)
	f.emit("MOVD", terms, term)
	f.emit("MOVD", termCount, left)

	f.label("term")
	f.emit("MOVWU.P", term.at(4), row)
	f.emit("VLD1R.P", term.at(4), list(single, value))
	f.emit("ADD", panel, row)
	f.load(row, entries...)
	for v, entry := range entries {
		f.lanes("VUMIN", halves, entry, entry, value)
		f.lanes("VADD", halves, sums[v], sums[v], entry)
	}
	f.repeat("term", left)

	f.store(dst, sums...)
	for _, sum := range sums {
		f.lanes("VUMAX", halves, largest, largest, sum)
	}
	f.emit("ADD", panelBytes, panel)
	f.repeat("panel", panelCount)

	f.encoded(umaxv, halves, largest, largest)
	f.emit("VMOV", largest.lane(halves, 0), left)
	f.emit("MOVH", left, f.result(2))
	f.emit("RET")
	return f
}

// atLeast narrows each comparison to a byte, keeps one bit of it by its place, and adds up each eight bytes.
func atLeast() *function {
	f := &function{name: "atLeastNEON"}
	masks, src, count, floorBits := f.argument("masks"), f.argument("values"), f.argument("count"), f.argument("floor")
	values, floor := f.vectors(rowVectors), f.vector()
	placeBits := f.constant(0x8040201008040201, 0x8040201008040201)
	f.emit("VDUP", floorBits, floor.as(halves))

	f.label("mask")
	f.load(src, values...)
	for _, v := range values {
		f.encoded(cmhs, halves, v, v, floor)
	}
	for two := range slices.Chunk(values, 2) {
		f.lanes("VUZP1", bytes, two[0], two[0], two[1])
		f.lanes("VAND", bytes, two[0], two[0], placeBits)
	}
	mask := values[0]
	f.lanes("VADDP", bytes, mask, mask, values[2])
	f.lanes("VADDP", bytes, values[4], values[4], values[6])
	f.lanes("VADDP", bytes, mask, mask, values[4])
	f.lanes("VADDP", bytes, mask, mask, mask)
	f.emit("FMOVD.P", mask, masks.at(8))
	f.repeat("mask", count)
	f.emit("RET")
	return f
}
