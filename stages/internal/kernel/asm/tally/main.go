// Command tally generates the kernels of tally.go.
package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/xp/xp/stages/internal/kernel/asm/lanes"
)

const tallyBytes = 64

func main() {
	shifts := wordTable("flagShifts", 0, 1, 2, 3, 4, 5, 6, 7)
	for _, width := range lanes.Widths {
		countFlags(width, shifts)
		addExponents(width)
	}
	countWideFlagsAVX2(shifts)
	countWideFlagsAVX512()
	addTallies()
	Generate()
}

// wordTable declares constant data of 64-bit words.
func wordTable(name string, words ...uint64) Mem {
	table := GLOBL(name, RODATA|NOPTR)
	for i, word := range words {
		DATA(8*i, U64(word))
	}
	return table
}

func addTallies() {
	TEXT("addTalliesAVX2", NOSPLIT, "func(counts *uint32, tallies *uint8, count, stepBytes int)")
	Pragma("noescape")
	Doc("Takes count tallies, at least one.")
	counts, tallies := Load(Param("counts"), GP64()), Load(Param("tallies"), GP64())
	count, step := Load(Param("count"), GP64()), Load(Param("stepBytes"), GP64())
	var sums [tallyBytes / 8]reg.VecVirtual
	for i := range sums {
		sums[i] = YMM()
		VMOVUPS(Mem{Base: counts, Disp: 32 * i}, sums[i])
	}

	Label("tally")
	for i, sum := range sums {
		eight := YMM()
		VPMOVZXBD(Mem{Base: tallies, Disp: 8 * i}, eight)
		VPADDD(eight, sum, sum)
	}
	ADDQ(step, tallies)
	DECQ(count)
	JNZ(LabelRef("tally"))

	for i, sum := range sums {
		VMOVUPS(sum, Mem{Base: counts, Disp: 32 * i})
	}
	VZEROUPPER()
	RET()
}

// countFlags puts a word in every 64-bit lane, shifts lane l by l, and adds the lowest bit of each byte to a counter.
// A vector of four lanes takes bit 4 too, and so counts in nibbles, which it empties every 15 rows.
func countFlags(w lanes.Width, shiftTable Mem) {
	const chunk = 15
	TEXT("countFlags"+w.Suffix, NOSPLIT,
		"func(dst *uint8, words []uint64, width int, order []uint32, runs *uint32, count int)")
	Pragma("noescape")
	Doc("Takes count runs, at least one, each a start and a length.")
	dst, words, width := Load(Param("dst"), GP64()), Load(Param("words").Base(), GP64()), Load(Param("width"), GP64())
	order, runs, count := Load(Param("order").Base(), GP64()), Load(Param("runs"), GP64()), Load(Param("count"), GP64())

	counted := uint32(0x11111111)
	if w.Wide() {
		counted = 0x01010101
	}
	shifts, lowBits := w.New(), w.Repeated(counted)
	lowNibbles := w.Repeated(0x0f0f0f0f)
	VMOVUPS(shiftTable, shifts)
	counts, none := make([]reg.VecVirtual, tallyBytes/w.Bytes), make([]reg.VecVirtual, tallyBytes/w.Bytes)
	word, wordsEnd, next, left := GP64(), GP64(), GP64(), GP64()
	LEAQ(Mem{Base: words, Index: width, Scale: 8}, wordsEnd)

	Label("run")
	for i := range none {
		none[i] = w.New()
		VPBROADCASTB(Mem{Base: runs, Disp: 4}, none[i])
	}
	MOVQ(words, word)

	Label("word")
	for i := range counts {
		counts[i] = w.Zero()
	}
	MOVL(Mem{Base: runs}, next.As32())
	LEAQ(Mem{Base: order, Index: next, Scale: 4}, next)
	MOVL(Mem{Base: runs, Disp: 4}, left.As32())
	partial := w.Zero()
	addRow := func(i int) {
		row, flags := GP64(), w.New()
		MOVL(Mem{Base: next, Disp: 4 * i}, row.As32())
		IMULQ(width, row)
		VPBROADCASTQ(Mem{Base: word, Index: row, Scale: 8}, flags)
		VPSRLVQ(shifts, flags, flags)
		VANDPS(lowBits, flags, flags)
		VPADDB(flags, partial, partial)
	}
	empty := func() {
		for i, sum := range counts {
			if i > 0 {
				VPSRLW(U8(4), partial, partial)
			}
			nibbles := w.New()
			VANDPS(lowNibbles, partial, nibbles)
			VPADDB(nibbles, sum, sum)
		}
	}
	CMPQ(left, U8(chunk))
	JLE(LabelRef("rest"))

	Label("chunk")
	for i := range chunk {
		addRow(i)
	}
	empty()
	VXORPS(partial, partial, partial)
	ADDQ(U8(4*chunk), next)
	SUBQ(U8(chunk), left)
	CMPQ(left, U8(chunk))
	JG(LabelRef("chunk"))

	Label("rest")
	TESTQ(left, left)
	JZ(LabelRef("store"))
	Label("row")
	addRow(0)
	ADDQ(U8(4), next)
	DECQ(left)
	JNZ(LabelRef("row"))
	empty()

	Label("store")
	for i := range counts {
		VMOVUPS(counts[i], Mem{Base: dst, Disp: i * w.Bytes})
		VPSUBB(counts[i], none[i], none[i])
	}
	ADDQ(U8(tallyBytes), dst)
	ADDQ(U8(8), word)
	CMPQ(word, wordsEnd)
	JB(LabelRef("word"))

	for i := range none {
		VMOVUPS(none[i], Mem{Base: dst, Disp: i * w.Bytes})
	}
	ADDQ(U8(tallyBytes), dst)
	ADDQ(U8(8), runs)
	DECQ(count)
	JNZ(LabelRef("run"))
	VZEROUPPER()
	RET()
}

// addExponents looks each count up in six tables. It sums in bytes, and empties them before they can overflow.
func addExponents(w lanes.Width) {
	const primes, chunk = 6, 255 / 11 // 2 divides 15! eleven times
	TEXT("addExponents"+w.Suffix, NOSPLIT, "func(totals *uint16, tallies *uint8, count int, tables *uint8)")
	Pragma("noescape")
	Doc("Takes one vector's width of each of count tallies, at least one.",
		"Each table has 32 totals of even flags, then 32 of odd ones.")
	totals, tallies := Load(Param("totals"), GP64()), Load(Param("tallies"), GP64())
	count, source := Load(Param("count"), GP64()), Load(Param("tables"), GP64())
	var tables, sums [primes]reg.VecVirtual
	for p := range tables {
		tables[p] = w.New()
		if table := (Mem{Base: source, Disp: 16 * p}); w.Wide() {
			VBROADCASTI32X4(table, tables[p])
		} else {
			VBROADCASTI128(table, tables[p])
		}
	}
	lowBytes := w.Repeated(0x00ff00ff)

	Label("chunk")
	left := GP64()
	MOVQ(U32(chunk), left)
	CMPQ(count, left)
	CMOVQLT(count, left)
	SUBQ(left, count)
	for p := range sums {
		sums[p] = w.Zero()
	}

	Label("tally")
	counts := w.New()
	VMOVUPS(Mem{Base: tallies}, counts)
	for p := range sums {
		exponents := w.New()
		VPSHUFB(counts, tables[p], exponents)
		VPADDB(exponents, sums[p], sums[p])
	}
	ADDQ(U8(tallyBytes), tallies)
	DECQ(left)
	JNZ(LabelRef("tally"))

	for p, odd := range sums {
		even := w.New()
		VANDPS(lowBytes, odd, even)
		VPSRLW(U8(8), odd, odd)
		for parity, sum := range []reg.VecVirtual{even, odd} {
			total := Mem{Base: totals, Disp: (2*p + parity) * 64}
			VPADDW(total, sum, sum)
			VMOVUPS(sum, total)
		}
	}
	TESTQ(count, count)
	JNZ(LabelRef("chunk"))
	VZEROUPPER()
	RET()
}
