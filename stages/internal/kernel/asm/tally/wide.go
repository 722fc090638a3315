package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/xp/xp/stages/internal/kernel/asm/lanes"
)

type vector = reg.VecVirtual

// wideCounter writes countWideFlagsAVX2.
//
// A vector holds two rows of two words. Full adders turn 15 such vectors into four, which hold the ones, twos, fours
// and eights of every flag's count. Those are regrouped into nibbles, and added to the tallies. The last few rows of a
// run are counted one by one, as countFlags does.
type wideCounter struct {
	word, next, rowShift reg.Register
	counts               [2][2]vector // for each word of a pair, the halves of its tally
	repeated             map[uint8]Mem
}

func countWideFlags(shiftTable Mem) {
	c := wideCounter{repeated: map[uint8]Mem{}}
	for _, pattern := range []uint8{0x55, 0x33, 0x11, 0x0f} {
		c.repeated[pattern] = GLOBL(fmt.Sprintf("bytes%02x", pattern), RODATA|NOPTR)
		for lane := range 4 {
			DATA(8*lane, U64(uint64(pattern)*0x0101010101010101))
		}
	}
	TEXT("countWideFlagsAVX2", NOSPLIT,
		"func(first, second *uint8, words []uint64, width, rowShift int, order []uint32, runs *uint32, count int)")
	Pragma("noescape")
	Doc("Takes count runs, at least one, each a start and a length. Rows are 1 << rowShift words apart.")
	dst := [2]reg.Register{Load(Param("first"), GP64()), Load(Param("second"), GP64())}
	words, order := Load(Param("words").Base(), GP64()), Load(Param("order").Base(), GP64())
	runs, count := Load(Param("runs"), GP64()), Load(Param("count"), GP64())
	rowShift, wordsEnd, left := GP64(), GP64(), GP64()
	Load(Param("rowShift"), rowShift)
	Load(Param("width"), wordsEnd)
	SHLQ(U8(4), wordsEnd)
	ADDQ(words, wordsEnd)
	c.word, c.next, c.rowShift = GP64(), GP64(), rowShift.As32()
	each := func(f func(word, half int)) {
		for i := range 4 {
			f(i/2, i%2)
		}
	}
	store := func(tallies [2][2]vector) {
		each(func(word, half int) { VMOVUPS(tallies[word][half], Mem{Base: dst[word], Disp: 32 * half}) })
		ADDQ(U8(tallyBytes), dst[0])
		ADDQ(U8(tallyBytes), dst[1])
	}

	Label("run")
	MOVQ(words, c.word)

	Label("pair")
	each(func(word, half int) { c.counts[word][half] = lanes.Widths[0].Zero() })
	start := GP64()
	MOVL(Mem{Base: runs}, start.As32())
	LEAQ(Mem{Base: order, Index: start, Scale: 4}, c.next)
	MOVL(Mem{Base: runs, Disp: 4}, left.As32())
	CMPQ(left, U8(14))
	JL(LabelRef("rest"))
	CMPQ(left, U8(30))
	JL(LabelRef("fourteen"))

	Label("thirty")
	c.addChunk(4, left)
	CMPQ(left, U8(30))
	JGE(LabelRef("thirty"))
	CMPQ(left, U8(14))
	JL(LabelRef("rest"))

	Label("fourteen")
	c.addChunk(3, left)

	Label("rest") // 15 rows at most
	TESTQ(left, left)
	JZ(LabelRef("store"))
	c.addRest(shiftTable, left)

	Label("store")
	store(c.counts)
	ADDQ(U8(16), c.word)
	CMPQ(c.word, wordsEnd)
	JB(LabelRef("pair"))

	// There are too few registers to keep the last tallies meanwhile, so the others are read back for them.
	var none [2][2]vector
	each(func(word, half int) {
		none[word][half] = YMM()
		VPBROADCASTB(Mem{Base: runs, Disp: 4}, none[word][half])
	})
	back := GP64()
	Load(Param("width"), back)
	IMUL3Q(I32(-tallyBytes), back, back)
	Label("subtract")
	each(func(word, half int) {
		VPSUBB(Mem{Base: dst[word], Index: back, Scale: 1, Disp: 32 * half}, none[word][half], none[word][half])
	})
	ADDQ(U8(tallyBytes), back)
	JNZ(LabelRef("subtract"))
	store(none)

	ADDQ(U8(8), runs)
	DECQ(count)
	JNZ(LabelRef("run"))
	VZEROUPPER()
	RET()
}

// row returns the address of the pair in hand, in the i-th of the next rows.
func (c *wideCounter) row(i int) Mem {
	offset := GP64()
	SHLXL(c.rowShift, Mem{Base: c.next, Disp: 4 * i}, offset.As32())
	return Mem{Base: c.word, Index: offset, Scale: 8}
}

// addChunk counts the 2^digits − 1 next vectors of two rows.
func (c *wideCounter) addChunk(digits int, left reg.Register) {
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
	SUBQ(U8(rows), left)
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
func (c *wideCounter) swapBits(a, b vector, shift, pattern uint8) {
	moved := YMM()
	VPSRLW(U8(shift), a, moved)
	VPXOR(b, moved, moved)
	VPAND(c.repeated[pattern], moved, moved)
	VPXOR(moved, b, b)
	VPSLLW(U8(shift), moved, moved)
	VPXOR(moved, a, a)
}

func (c *wideCounter) addNibbles(word int, both vector) {
	for half, count := range c.counts[word] {
		if half > 0 {
			VPSRLW(U8(4), both, both)
		}
		nibbles := YMM()
		VPAND(c.repeated[0x0f], both, nibbles)
		VPADDB(nibbles, count, count)
	}
}

func (c *wideCounter) addRest(shiftTable Mem, left reg.Register) {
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
	DECQ(left)
	JNZ(LabelRef("row"))
	for word, sum := range partial {
		c.addNibbles(word, sum)
	}
}
