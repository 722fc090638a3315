package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"

	"github.com/xp/xp/stages/internal/kernel/asm/lanes"
)

// countWideFlagsAVX512 needs no full adders: a row takes three instructions, which is as quick as rows can be loaded.
//
// It puts a row's pair of words in each quarter of a vector, shifts quarter l by l, and adds bits 0 and 4 of each byte
// to counters in nibbles. Those are emptied into bytes every 15 rows. The two words are parted only to be stored.
func countWideFlagsAVX512() {
	const chunk = 15
	w := lanes.Widths[1]
	shiftTable := wordTable("pairShifts", 0, 0, 1, 1, 2, 2, 3, 3)
	wordTables := [2]Mem{
		wordTable("firstWords", 0, 2, 4, 6, 8, 10, 12, 14),
		wordTable("secondWords", 1, 3, 5, 7, 9, 11, 13, 15),
	}
	c := beginWideCounter(w)
	shifts, lowBits, lowNibbles := loaded(shiftTable), w.Repeated(0x11111111), w.Repeated(0x0f0f0f0f)
	pickWord := [2]vector{loaded(wordTables[0]), loaded(wordTables[1])}

	// low and high count the bits 0 to 3 and 4 to 7 of each byte.
	store := func(low, high vector) {
		for word, dst := range c.dst {
			tally := ZMM()
			VMOVUPS(pickWord[word], tally)
			VPERMI2Q(high, low, tally)
			VMOVUPS(tally, Mem{Base: dst})
			ADDQ(U8(tallyBytes), dst)
		}
	}

	Label("run")
	MOVQ(c.words, c.word)
	noneLow, noneHigh := ZMM(), ZMM() // for the run's last tallies: its length, less all the others
	VPBROADCASTB(Mem{Base: c.runs, Disp: 4}, noneLow)
	VMOVUPS(noneLow, noneHigh)

	Label("pair")
	c.beginRun()
	low, high, nibbles := w.Zero(), w.Zero(), w.Zero()
	flagsOf := func(i int) vector {
		flags := ZMM()
		VBROADCASTI32X4(c.row(i), flags)
		VPSRLVQ(shifts, flags, flags)
		VANDPS(lowBits, flags, flags)
		return flags
	}
	addNibbles := func() {
		part := ZMM()
		VANDPS(lowNibbles, nibbles, part)
		VPADDB(part, low, low)
		VPSRLW(U8(4), nibbles, part)
		VANDPS(lowNibbles, part, part)
		VPADDB(part, high, high)
		VXORPS(nibbles, nibbles, nibbles)
	}
	CMPQ(c.left, U8(chunk))
	JL(LabelRef("rest"))

	Label("chunk")
	for i := 0; i < chunk; i += 3 { // in threes, so that few additions wait for each other
		three := flagsOf(i)
		VPADDB(flagsOf(i+1), three, three)
		VPADDB(flagsOf(i+2), three, three)
		VPADDB(three, nibbles, nibbles)
	}
	addNibbles()
	ADDQ(U8(4*chunk), c.next)
	SUBQ(U8(chunk), c.left)
	CMPQ(c.left, U8(chunk))
	JGE(LabelRef("chunk"))

	Label("rest")
	TESTQ(c.left, c.left)
	JZ(LabelRef("store"))
	Label("row")
	VPADDB(flagsOf(0), nibbles, nibbles)
	ADDQ(U8(4), c.next)
	DECQ(c.left)
	JNZ(LabelRef("row"))
	addNibbles()

	Label("store")
	store(low, high)
	VPSUBB(low, noneLow, noneLow)
	VPSUBB(high, noneHigh, noneHigh)
	c.nextPair()
	store(noneLow, noneHigh)
	c.nextRun()
}

func loaded(table Mem) vector {
	v := ZMM()
	VMOVUPS(table, v)
	return v
}
