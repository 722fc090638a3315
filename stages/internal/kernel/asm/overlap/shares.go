package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/xp/xp/stages/internal/kernel/asm/lanes"
)

const (
	panelWidth = 224 // kernel.OverlapWidth
	rowBytes   = 2 * panelWidth
	group      = 64 // kernel.ReachGroup
	groupBytes = 2 * group
)

func shares(width lanes.Width) {
	const less = 1
	TEXT("shares"+width.Suffix, NOSPLIT, "func(dst []uint16, scale float64, x []float64) int")
	Pragma("noescape")
	dst, x, left := base("dst"), base("x"), length("x")
	scale, zero, counts := width.New(), width.Zero(), width.Zero()
	VBROADCASTSD(address("scale"), scale)
	// convert counts the positive ones of four values, and returns their shares in 32 bits.
	convert := func(values reg.VecVirtual) reg.VecVirtual {
		positive, whole := width.New(), XMM()
		VCMPPD(U8(less), values, zero, positive)
		VPSUBQ(positive, counts, counts) // true is −1
		VMULPD(values, scale, values)
		VCVTTPD2DQY(values, whole)
		return whole
	}
	load := func(offset int) reg.VecVirtual {
		values := width.New()
		VMOVUPD(x.Offset(offset), values)
		return values
	}
	while("eights", left, 8, func() {
		low, high := convert(load(0)), convert(load(width.Bytes))
		VPACKUSDW(high, low, low)
		VMOVDQU(low, dst)
		advance(8*8, x)
		advance(8*2, dst)
	})
	while("four", left, 4, func() {
		whole := convert(load(0))
		VPACKUSDW(whole, whole, whole)
		VMOVQ(whole, dst)
		advance(4*8, x)
		advance(4*2, dst)
	})
	while("tail", left, 1, func() {
		value := width.New()
		VMOVSD(x, value.AsX()) // and zeros above it
		VPEXTRW(U8(0), convert(value), dst)
		advance(8, x)
		advance(2, dst)
	})
	width.Fold(counts, VPADDQ)
	upper, count := XMM(), GP64()
	VPUNPCKHQDQ(counts.AsX(), counts.AsX(), upper)
	VPADDQ(counts.AsX(), upper, upper)
	VMOVQ(upper, count)
	VZEROUPPER()
	Store(count, ReturnIndex(0))
	RET()
}

// overlaps keeps a whole panel's sums in registers. It has a loop for each number of vectors that the last may need.
func overlaps(width lanes.Width) {
	TEXT("overlaps"+width.Suffix, NOSPLIT, "func(sums, x []uint16, rows []int32, panels []uint16)")
	Pragma("noescape")
	out, x, panel, columns := base("sums"), base("x"), base("panels"), length("sums")
	rowsEnd, rowCount := base("rows"), length("rows")
	LEAQ(rowsEnd.Idx(rowCount, 4), rowsEnd.Base)
	NEGQ(rowCount)
	panelBytes := length("x")
	IMUL3Q(U32(rowBytes), panelBytes, panelBytes)

	tile := func(label string, vectors int) {
		sums := make([]reg.VecVirtual, vectors)
		for i := range sums {
			sums[i] = width.Zero()
		}
		next := GP64() // counts up to 0
		MOVQ(rowCount, next)
		Label(label)
		row, value := GP64(), width.New()
		MOVL(rowsEnd.Idx(next, 4), row.As32())
		VPBROADCASTW(x.Idx(row, 2), value)
		IMUL3Q(U32(rowBytes), row, row)
		ADDQ(panel.Base, row)
		for i, sum := range sums {
			v := width.New()
			VPMINUW(Mem{Base: row, Disp: i * width.Bytes}, value, v)
			VPADDW(v, sum, sum)
		}
		INCQ(next)
		JNZ(LabelRef(label))
		for i, sum := range sums {
			VMOVUPS(sum, out.Offset(i*width.Bytes))
		}
	}

	while("panels", columns, panelWidth, func() {
		tile("row", rowBytes/width.Bytes)
		advance(rowBytes, out)
		ADDQ(panelBytes, panel.Base)
	})
	for vectors := rowBytes/width.Bytes - 1; vectors > 0; vectors-- {
		fewer := fmt.Sprint("below", vectors)
		CMPQ(columns, U32(vectors*width.Bytes/2))
		JL(LabelRef(fewer))
		tile(fmt.Sprint("row", vectors), vectors)
		VZEROUPPER()
		RET()
		Label(fewer)
	}
	VZEROUPPER()
	RET()
}

// overlapsOfTwo takes as many vectors of a panel at a time as there are registers for, and then those that are left.
// Each is loaded once, for both a and b.
func overlapsOfTwo(width lanes.Width) {
	TEXT("overlapsOfTwo"+width.Suffix, NOSPLIT, "func(sumsA, sumsB, a, b, panel []uint16)")
	Pragma("noescape")
	outs, xs := [2]Mem{base("sumsA"), base("sumsB")}, [2]Mem{base("a"), base("b")}
	panel, columns, rowCount := base("panel"), length("sumsA"), length("a")
	tiles := []int{6, 4, 2}
	if width.Wide() {
		tiles = []int{rowBytes / width.Bytes, 4, 2, 1}
	}
	for _, vectors := range tiles {
		label := fmt.Sprint("tile", vectors)
		while(label, columns, vectors*width.Bytes/2, func() {
			sums := make([][2]reg.VecVirtual, vectors)
			for i := range sums {
				sums[i] = [2]reg.VecVirtual{width.Zero(), width.Zero()}
			}
			row, entries := GP64(), Mem{Base: GP64()}
			XORQ(row, row)
			MOVQ(panel.Base, entries.Base)
			Label(label + "_row")
			a, b := width.New(), width.New()
			VPBROADCASTW(xs[0].Idx(row, 2), a)
			VPBROADCASTW(xs[1].Idx(row, 2), b)
			for i, sum := range sums {
				ofA, ofB := width.New(), width.New()
				VMOVUPS(entries.Offset(i*width.Bytes), ofB)
				VPMINUW(ofB, a, ofA)
				VPMINUW(ofB, b, ofB)
				VPADDW(ofA, sum[0], sum[0])
				VPADDW(ofB, sum[1], sum[1])
			}
			advance(rowBytes, entries)
			INCQ(row)
			CMPQ(row, rowCount)
			JL(LabelRef(label + "_row"))
			for i, sum := range sums {
				VMOVUPS(sum[0], outs[0].Offset(i*width.Bytes))
				VMOVUPS(sum[1], outs[1].Offset(i*width.Bytes))
			}
			advance(vectors*width.Bytes, outs[0], outs[1], panel)
		})
	}
	VZEROUPPER()
	RET()
}

// overlapsOf takes four vectors at a time, which share the loads of x and the adding up of lanes.
func overlapsOf(width lanes.Width) {
	TEXT("overlapsOf"+width.Suffix, NOSPLIT, "func(sums, x, y []uint16, chosen []int32)")
	Pragma("noescape")
	out, x, y, chosen := base("sums"), base("x"), base("y"), base("chosen")
	vectorBytes, left := length("x"), length("chosen")
	ADDQ(vectorBytes, vectorBytes)
	// totals returns the sums of the next few vectors, up to four, in the lowest lanes.
	totals := func(count int) reg.Register {
		vectors, sums := make([]Mem, count), make([]reg.VecVirtual, count)
		for i := range count {
			k := GP64()
			MOVL(chosen.Offset(4*i), k.As32())
			IMULQ(vectorBytes, k)
			ADDQ(y.Base, k)
			vectors[i] = Mem{Base: k}
			sums[i] = width.Zero()
		}
		at, values, label := GP64(), width.New(), fmt.Sprint("lanes", count)
		XORQ(at, at)
		Label(label)
		VMOVDQU(x.Idx(at, 1), values)
		for i, sum := range sums {
			v := width.New()
			VPMINUW(vectors[i].Idx(at, 1), values, v)
			VPADDW(v, sum, sum)
		}
		ADDQ(U32(width.Bytes), at)
		CMPQ(at, vectorBytes)
		JL(LabelRef(label))

		low, high := width.New(), width.New()
		VPHADDW(sums[1%count], sums[0], low)
		VPHADDW(sums[3%count], sums[2%count], high)
		VPHADDW(high, low, low)
		width.Fold(low, VPADDW)
		VPHADDW(low.AsX(), low.AsX(), low.AsX())
		advance(4*count, chosen)
		return low.AsX()
	}
	while("fours", left, 4, func() {
		VMOVQ(totals(4), out)
		advance(4*2, out)
	})
	while("ones", left, 1, func() {
		VPEXTRW(U8(0), totals(1), out)
		advance(2, out)
	})
	VZEROUPPER()
	RET()
}

// reaching, for AVX2, writes positions four at a time, whether or not there are so many. Usually there are fewer, and
// then no branch depends on the values.
func reaching(width lanes.Width) {
	const together = 4
	TEXT("reaching"+width.Suffix, NOSPLIT, "func(dst []int32, values []uint16, floor uint16) int")
	Pragma("noescape")
	dst, values, left := base("dst"), base("values"), length("values")
	floor := width.New()
	VPBROADCASTW(address("floor"), floor)
	first, count := GP64(), GP64()
	XORQ(first, first)
	XORQ(count, count)
	while("groups", left, group, func() {
		mask, upper := atLeast(values, floor), atLeast(values.Offset(groupBytes/2), floor)
		SHLQ(U8(32), upper)
		ORQ(upper, mask)
		out := Mem{Base: GP64()}
		LEAQ(dst.Idx(count, 4), out.Base)
		POPCNTQ(mask, upper)
		ADDQ(upper, count)
		Label("positions")
		for i := range together {
			position := GP64()
			TZCNTQ(mask, position)
			ADDQ(first, position)
			MOVL(position.As32(), out.Offset(4*i))
			BLSRQ(mask, mask)
		}
		LEAQ(out.Offset(4*together), out.Base)
		JNZ(LabelRef("positions"))
		ADDQ(U32(group), first)
		advance(groupBytes, values)
	})
	VZEROUPPER()
	Store(count, ReturnIndex(0))
	RET()
}

// reachingCompressed packs a group's positions together as bytes, which takes VBMI2, and writes them 16 at a time.
func reachingCompressed(width lanes.Width) {
	const together, lessOrEqual = 16, 2
	table := GLOBL("positionsInGroup", RODATA|NOPTR)
	for i := range group {
		DATA(i, U8(i))
	}
	TEXT("reachingVBMI2", NOSPLIT, "func(dst []int32, values []uint16, floor uint16) int")
	Pragma("noescape")
	dst, values, left := base("dst"), base("values"), length("values")
	floor, inGroup := width.New(), width.New()
	VPBROADCASTW(address("floor"), floor)
	VMOVDQU64(table, inGroup)
	first, step := width.Zero(), width.Repeated(group)
	count := GP64()
	XORQ(count, count)
	while("groups", left, group, func() {
		low, high, mask := K(), K(), K()
		VPCMPUW(U8(lessOrEqual), values, floor, low) // floor ≤ values
		VPCMPUW(U8(lessOrEqual), values.Offset(groupBytes/2), floor, high)
		KUNPCKDQ(low, high, mask)
		packed, unwritten := width.New(), GP64()
		VPCOMPRESSB_Z(inGroup, mask, packed)
		KMOVQ(mask, unwritten)
		POPCNTQ(unwritten, unwritten)
		out := Mem{Base: GP64()}
		LEAQ(dst.Idx(count, 4), out.Base)
		ADDQ(unwritten, count)

		Label("positions")
		positions := width.New()
		VPMOVZXBD(packed.AsX(), positions)
		VPADDD(first, positions, positions)
		VMOVDQU32(positions, out)
		VALIGND(U8(together/4), packed, packed, packed)
		advance(4*together, out)
		SUBQ(U8(together), unwritten)
		JG(LabelRef("positions"))

		VPADDD(step, first, first)
		advance(groupBytes, values)
	})
	VZEROUPPER()
	Store(count, ReturnIndex(0))
	RET()
}

// atLeast returns a bit for each of 32 values, set where it is at least floor.
func atLeast(values Mem, floor reg.VecVirtual) reg.GPVirtual {
	bits := GP64()
	low, high := YMM(), YMM()
	for i, v := range []reg.VecVirtual{low, high} {
		VPMINUW(values.Offset(32*i), floor, v)
		VPCMPEQW(floor, v, v)
	}
	VPACKSSWB(high, low, low)
	VPERMQ(U8(0b11_01_10_00), low, low) // packing interleaves the 128-bit halves
	VPMOVMSKB(low, bits.As32())
	return bits
}

// reached strikes out the largest lanes until it has counted enough.
func reached(width lanes.Width) {
	TEXT("reached"+width.Suffix, NOSPLIT, "func(values []uint16, few int) uint16")
	Pragma("noescape")
	maxima, upper := laneMaxima(width), XMM()
	VEXTRACTI128(U8(1), maxima, upper)
	low, high := complement(maxima.AsX()), complement(upper)
	few, least := Load(Param("few"), GP64()), XMM()

	Label("strike")
	VPMINUW(low, high, least)
	VPHMINPOSUW(least, least)
	VPBROADCASTW(least, least)
	lowEqual, highEqual, struck := XMM(), XMM(), GP64()
	VPCMPEQW(least, low, lowEqual)
	VPCMPEQW(least, high, highEqual)
	VPOR(lowEqual, low, low)
	VPOR(highEqual, high, high)
	VPACKSSWB(highEqual, lowEqual, lowEqual)
	VPMOVMSKB(lowEqual, struck.As32())
	POPCNTQ(struck, struck)
	SUBQ(struck, few)
	JG(LabelRef("strike"))

	level := GP32()
	VMOVD(least, level)
	NOTL(level)
	VZEROUPPER()
	Store(level.As16(), ReturnIndex(0))
	RET()
}

// highest finds the lane of the largest value, and then looks down that lane.
func highest(width lanes.Width) {
	TEXT("highest"+width.Suffix, NOSPLIT, "func(values []uint16) int")
	Pragma("noescape")
	maxima, folded := laneMaxima(width), width.New()
	VMOVUPS(maxima, folded)
	width.Fold(folded, VPMAXUW)
	least, largest := complement(folded.AsX()), GP32()
	VPHMINPOSUW(least, least)
	VMOVD(least, largest)
	NOTL(largest)

	wanted, at := width.New(), GP64()
	VPBROADCASTW(complement(least), wanted)
	if width.Wide() {
		equal := K()
		VPCMPEQW(wanted, maxima, equal)
		KMOVD(equal, at.As32())
		TZCNTQ(at, at)
	} else {
		VPCMPEQW(wanted, maxima, wanted)
		VPMOVMSKB(wanted, at.As32()) // two bits for each lane
		TZCNTQ(at, at)
		SHRQ(U8(1), at)
	}

	values, end, position := base("values"), length("values"), GP64()
	MOVQ(at, position)
	Label("lane")
	for range groupBytes / width.Bytes {
		CMPW(values.Idx(at, 2), largest.As16())
		CMOVQEQ(at, position)
		ADDQ(U8(width.Bytes/2), at)
	}
	CMPQ(at, end)
	JL(LabelRef("lane"))
	VZEROUPPER()
	Store(position, ReturnIndex(0))
	RET()
}

// laneMaxima returns the largest of the values in each lane.
func laneMaxima(width lanes.Width) reg.VecVirtual {
	values, left := base("values"), length("values")
	largest := width.Zero()
	while("groups", left, group, func() {
		v := width.New()
		VMOVUPS(values, v)
		for offset := width.Bytes; offset < groupBytes; offset += width.Bytes {
			VPMAXUW(values.Offset(offset), v, v)
		}
		VPMAXUW(v, largest, largest)
		advance(groupBytes, values)
	})
	return largest
}

// complement returns eight lanes with every bit flipped. There is a horizontal minimum, but no maximum.
func complement(eight Op) reg.VecVirtual {
	flipped := XMM()
	VPCMPEQW(eight, eight, flipped)
	VPXOR(eight, flipped, flipped)
	return flipped
}
