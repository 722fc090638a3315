package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"

	"github.com/xp/xp/stages/internal/kernel/asm/lanes"
)

// adder writes countWideFlagsAVX2.
//
// A vector holds two rows of two words. Full adders turn 15 such vectors into four, which hold the ones, twos, fours
// and eights of every flag's count. Those are regrouped into nibbles, and added to the tallies. The last few rows of a
// run are counted one by one, as countFlags does.
type adder struct {
	wideCounter
	counts   [2][2]vector // for each word of a pair, the halves of its tally
	repeated map[uint8]Mem
}

func countWideFlagsAVX2(shiftTable Mem) {
	c := adder{repeated: map[uint8]Mem{}}
	for _, pattern := range []uint8{0x55, 0x33, 0x11, 0x0f} {
		word := uint64(pattern) * 0x0101010101010101
		c.repeated[pattern] = wordTable(fmt.Sprintf("bytes%02x", pattern), word, word, word, word)
	}
	c.wideCounter = beginWideCounter(lanes.Widths[0])
	each := func(f func(word, half int)) {
		for i := range 4 {
			f(i/2, i%2)
		}
	}
	store := func(tallies [2][2]vector) {
		each(func(word, half int) { VMOVUPS(tallies[word][half], Mem{Base: c.dst[word], Disp: 32 * half}) })
		ADDQ(U8(tallyBytes), c.dst[0])
		ADDQ(U8(tallyBytes), c.dst[1])
	}

	Label("run")
	MOVQ(c.words, c.word)

	Label("pair")
	each(func(word, half int) { c.counts[word][half] = lanes.Widths[0].Zero() })
	c.beginRun()
	CMPQ(c.left, U8(14))
	JL(LabelRef("rest"))
	CMPQ(c.left, U8(30))
	JL(LabelRef("fourteen"))

	Label("thirty")
	c.addChunk(4)
	CMPQ(c.left, U8(30))
	JGE(LabelRef("thirty"))
	CMPQ(c.left, U8(14))
	JL(LabelRef("rest"))

	Label("fourteen")
	c.addChunk(3)

	Label("rest") // 15 rows at most
	TESTQ(c.left, c.left)
	JZ(LabelRef("store"))
	c.addRest(shiftTable)

	Label("store")
	store(c.counts)
	c.nextPair()

	// There are too few registers to keep the last tallies meanwhile, so the others are read back for them.
	var none [2][2]vector
	each(func(word, half int) {
		none[word][half] = YMM()
		VPBROADCASTB(Mem{Base: c.runs, Disp: 4}, none[word][half])
	})
	back := GP64()
	Load(Param("width"), back)
	IMUL3Q(I32(-tallyBytes), back, back)
	Label("subtract")
	each(func(word, half int) {
		VPSUBB(Mem{Base: c.dst[word], Index: back, Scale: 1, Disp: 32 * half}, none[word][half], none[word][half])
	})
	ADDQ(U8(tallyBytes), back)
	JNZ(LabelRef("subtract"))
	store(none)
	c.nextRun()
}

// addChunk counts the 2^digits − 1 next vectors of two rows.
func (c *adder) addChunk(digits int) {
	rows := 0
	load := func() vector {
		v := YMM()
		VBROADCASTI128(c.row(rows), v)
		VINSERTI128(U8(1), c.row(rows+1), v, v)
		rows += 2
		return v
	}
	// carry returns a new vector of the weight 2^digit. It leaves the remainder in the lower digits.
	sum := make([]vector, 4)
	var carry func(digit int) vector
	carry = func(digit int) vector {
		if digit == 0 {
			return load()
		}
		if sum[digit-1] == nil {
			sum[digit-1] = carry(digit - 1)
		}
		return fullAdd(sum[digit-1], func() vector { return carry(digit - 1) })
	}
	sum[digits-1] = carry(digits - 1)
	if digits < len(sum) {
		sum[digits] = lanes.Widths[0].Zero()
	}

	// After this, sum[l] has in its nibbles the counts of bits l and l+4 of each byte.
	c.swapBits(sum[0], sum[1], 1, 0x55)
	c.swapBits(sum[2], sum[3], 1, 0x55)
	c.swapBits(sum[0], sum[2], 2, 0x33)
	c.swapBits(sum[1], sum[3], 2, 0x33)
	// Each word of each of the two rows then gets a vector of its own, with sum[l]'s part in lane l.
	for word, unpack := range []func(...Op){VPUNPCKLQDQ, VPUNPCKHQDQ} {
		low, high, firstRow := YMM(), YMM(), YMM()
		unpack(sum[1], sum[0], low)
		unpack(sum[3], sum[2], high)
		VINSERTI128(U8(1), high.AsX(), low, firstRow)
		VPERM2I128(U8(0x31), high, low, high)
		c.addNibbles(word, firstRow)
		c.addNibbles(word, high)
	}
	ADDQ(U8(4*rows), c.next)
	SUBQ(U8(rows), c.left)
}

// fullAdd adds the next two vectors to sum, bit by bit, and returns the carries.
func fullAdd(sum vector, next func() vector) vector {
	carries := YMM()
	a := next()
	VPAND(a, sum, carries)
	VPXOR(a, sum, sum)
	b, both := next(), YMM()
	VPAND(b, sum, both)
	VPXOR(b, sum, sum)
	VPOR(both, carries, carries)
	return carries
}

// swapBits exchanges the bits of b that the pattern has with those of a that are shift places higher.
func (c *adder) swapBits(a, b vector, shift, pattern uint8) {
	moved := YMM()
	VPSRLW(U8(shift), a, moved)
	VPXOR(b, moved, moved)
	VPAND(c.repeated[pattern], moved, moved)
	VPXOR(moved, b, b)
	VPSLLW(U8(shift), moved, moved)
	VPXOR(moved, a, a)
}

func (c *adder) addNibbles(word int, both vector) {
	for half, count := range c.counts[word] {
		if half > 0 {
			VPSRLW(U8(4), both, both)
		}
		nibbles := YMM()
		VPAND(c.repeated[0x0f], both, nibbles)
		VPADDB(nibbles, count, count)
	}
}

func (c *adder) addRest(shiftTable Mem) {
	shifts, lowBits := YMM(), YMM()
	VMOVUPS(shiftTable, shifts)
	VMOVUPS(c.repeated[0x11], lowBits)
	partial := [2]vector{lanes.Widths[0].Zero(), lanes.Widths[0].Zero()}
	Label("row")
	row := c.row(0)
	for word, sum := range partial {
		flags := YMM()
		VPBROADCASTQ(row.Offset(8*word), flags)
		VPSRLVQ(shifts, flags, flags)
		VPAND(lowBits, flags, flags)
		VPADDB(flags, sum, sum)
	}
	ADDQ(U8(4), c.next)
	DECQ(c.left)
	JNZ(LabelRef("row"))
	for word, sum := range partial {
		c.addNibbles(word, sum)
	}
}
