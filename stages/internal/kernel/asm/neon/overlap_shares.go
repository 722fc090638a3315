package main

import (
	"fmt"
	"slices"
)

const (
	panelRowBytes = 2 * 224 // kernel.OverlapWidth numbers of 16 bits
	reachGroup    = 64      // kernel.ReachGroup
	sharesInOne   = vectorBytes / 2
)

func shares() *function {
	f := &function{name: "sharesNEON"}
	dst, scaleBits, x, groups := f.argument("dst"), f.argument("scale"), f.argument("x"), f.argument("groups")
	xs := f.vectors(groupVectors)
	scale, zero, positive, counts := f.vector(), f.vector(), f.vector(), f.vector()
	f.emit("VDUP", scaleBits, scale.as(double))
	f.zero(zero, counts)

	f.label("group")
	f.load(x, xs...)
	for _, v := range xs {
		f.encoded(fcmgt, double, positive, v, zero)
		f.lanes("VSUB", double, counts, counts, positive) // true is −1
		f.encoded(fmul, double, v, v, scale)
		f.encoded(fcvtzu, double, v, v)
	}
	f.lanes("VUZP1", single, xs[0], xs[0], xs[1])
	f.lanes("VUZP1", single, xs[2], xs[2], xs[3])
	f.lanes("VUZP1", halves, xs[0], xs[0], xs[2])
	f.store(dst, xs[0])
	f.repeat("group", groups)

	f.lanes("VADDP", double, counts, counts, counts)
	f.emit("FMOVD", counts, f.result(8))
	f.emit("RET")
	return f
}

// overlaps works on that many columns of a panel.
func overlaps(columns int) *function {
	f := &function{name: fmt.Sprintf("overlaps%dNEON", columns)}
	dst, x, rows, rowCount := f.argument("sums"), f.argument("x"), f.argument("rows"), f.argument("rowCount")
	first := f.argument("entries")
	sums, entries, value := f.vectors(columns/sharesInOne), f.vectors(4), f.vector()
	row, at, rowBytes := f.scalar(), f.scalar(), f.scalar()
	f.emit("MOVD", panelRowBytes, rowBytes)
	f.zero(sums...)

	f.label("row")
	f.emit("MOVWU.P", rows.at(4), row)
	f.emit("ADD", row.shifted(1), x, at)
	f.emit("VLD1R", at.at(0), list(halves, value))
	f.emit("MADD", rowBytes, first, row, at)
	for four := range slices.Chunk(sums, len(entries)) {
		f.load(at, entries...)
		for v, entry := range entries {
			f.lanes("VUMIN", halves, entry, entry, value)
			f.lanes("VADD", halves, four[v], four[v], entry)
		}
	}
	f.repeat("row", rowCount)

	f.store(dst, sums...)
	f.emit("RET")
	return f
}

func overlapsOf() *function {
	f := &function{name: "overlapsOfNEON"}
	dst, x, groups := f.argument("sums"), f.argument("x"), f.argument("groups")
	y, chosen, count := f.argument("y"), f.argument("chosen"), f.argument("count")
	sums, xs, ys := f.vectors(2), f.vectors(2), f.vectors(2)
	inX, inY, left := f.scalar(), f.scalar(), f.scalar()

	f.label("chosen")
	f.emit("MOVWU.P", chosen.at(4), inY)
	f.emit("MUL", groups, inY)
	f.emit("ADD", inY.shifted(5), y, inY) // a group has 32 bytes
	f.emit("MOVD", x, inX)
	f.emit("MOVD", groups, left)
	f.zero(sums...)

	f.label("group")
	f.load(inX, xs...)
	f.load(inY, ys...)
	for v, sum := range sums {
		f.lanes("VUMIN", halves, xs[v], xs[v], ys[v])
		f.lanes("VADD", halves, sum, sum, xs[v])
	}
	f.repeat("group", left)

	f.addUpHalves(left, sums)
	f.emit("MOVH.P", left, dst.at(2))
	f.repeat("chosen", count)
	f.emit("RET")
	return f
}

// addUpHalves sets dst to the sum, in 16 bits, of all the lanes of two vectors. It overwrites the first.
func (f *function) addUpHalves(dst scalar, two []vector) {
	sum := two[0]
	f.lanes("VADD", halves, sum, sum, two[1])
	f.encoded(addvHalves, halves, sum, sum)
	f.emit("VMOV", sum.lane(halves, 0), dst)
}

// reaching narrows each comparison to a byte, keeps one bit of it by its place, and adds up each eight bytes. That
// gives a mask, whose bits it then lists.
func reaching() *function {
	f := &function{name: "reachingNEON"}
	dst, src, groups, floorBits := f.argument("dst"), f.argument("values"), f.argument("groups"), f.argument("floor")
	values, floor := f.vectors(reachGroup/sharesInOne), f.vector()
	placeBits := f.constant(0x8040201008040201, 0x8040201008040201)
	bits, first, position, count := f.scalar(), f.scalar(), f.scalar(), f.scalar()
	f.emit("VDUP", floorBits, floor.as(halves))
	f.emit("MOVD", 0, first)
	f.emit("MOVD", 0, count)

	f.label("group")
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
	f.emit("FMOVD", mask, bits)
	f.emit("CBZ", bits, "listed")

	f.label("bit")
	f.emit("RBIT", bits, position)
	f.emit("CLZ", position, position)
	f.emit("ADD", first, position)
	f.emit("MOVW.P", position, dst.at(4))
	f.emit("ADD", 1, count)
	f.emit("SUB", 1, bits, position)
	f.emit("AND", position, bits)
	f.emit("CBNZ", bits, "bit")

	f.label("listed")
	f.emit("ADD", reachGroup, first)
	f.repeat("group", groups)
	f.emit("MOVD", count, f.result(8))
	f.emit("RET")
	return f
}

// reached strikes out the largest lanes until it has counted enough.
func reached() *function {
	f := &function{name: "reachedNEON"}
	src, groups, few := f.argument("values"), f.argument("groups"), f.argument("few")
	values, largest, equal := f.vectors(reachGroup/sharesInOne), f.vectors(2), f.vectors(2)
	level, struck := f.vector(), f.scalar()
	f.zero(largest...)

	f.label("group")
	f.load(src, values...)
	for v, value := range values {
		f.lanes("VUMAX", halves, largest[v%2], largest[v%2], value)
	}
	f.repeat("group", groups)

	f.label("strike")
	f.lanes("VUMAX", halves, level, largest[0], largest[1])
	f.encoded(umaxv, halves, level, level)
	f.emit("VDUP", level.lane(halves, 0), level.as(halves))
	for v := range largest {
		f.encoded(cmhs, halves, equal[v], largest[v], level)
		f.lanes("VAND", bytes, values[v], equal[v], level)
		f.lanes("VSUB", halves, largest[v], largest[v], values[v])
	}
	f.addUpHalves(struck, equal)
	f.emit("SXTH", struck, struck) // each lane that is struck counts −1
	f.emit("ADDS", struck, few)
	f.emit("BGT", "strike")

	f.emit("VMOV", level.lane(halves, 0), struck)
	f.emit("MOVD", struck, f.result(8))
	f.emit("RET")
	return f
}
