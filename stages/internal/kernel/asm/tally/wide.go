package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/xp/xp/stages/internal/kernel/asm/lanes"
)

type vector = reg.VecVirtual

// wideCounter is what both forms of countWideFlags share: a loop over the runs, which begins at the label "run", and
// within it one over the pairs of words in a row, which begins at "pair".
type wideCounter struct {
	dst                    [2]reg.Register // the next tally of the pairs' first words, and of their second ones
	words, wordsEnd, order reg.Register
	runs, count, rowShift  reg.Register

	word reg.Register  // the pair in hand, in row 0
	next reg.Register  // the run's next row, in order
	left reg.GPVirtual // how many rows of the run are still to count
}

func beginWideCounter(w lanes.Width) wideCounter {
	TEXT("countWideFlags"+w.Suffix, NOSPLIT,
		"func(first, second *uint8, words []uint64, width, rowShift int, order []uint32, runs *uint32, count int)")
	Pragma("noescape")
	Doc("Takes count runs, at least one, each a start and a length. Rows are 1 << rowShift words apart.")
	rowShift := GP64()
	Load(Param("rowShift"), rowShift)
	c := wideCounter{
		dst:      [2]reg.Register{Load(Param("first"), GP64()), Load(Param("second"), GP64())},
		words:    Load(Param("words").Base(), GP64()),
		wordsEnd: Load(Param("width"), GP64()),
		order:    Load(Param("order").Base(), GP64()),
		runs:     Load(Param("runs"), GP64()),
		count:    Load(Param("count"), GP64()),
		rowShift: rowShift.As32(),
		word:     GP64(),
		next:     GP64(),
		left:     GP64(),
	}
	SHLQ(U8(4), c.wordsEnd)
	ADDQ(c.words, c.wordsEnd)
	return c
}

// beginRun goes to the first row of the run in hand.
func (c wideCounter) beginRun() {
	start := GP64()
	MOVL(Mem{Base: c.runs}, start.As32())
	LEAQ(Mem{Base: c.order, Index: start, Scale: 4}, c.next)
	MOVL(Mem{Base: c.runs, Disp: 4}, c.left.As32())
}

// row returns the address of the pair in hand, in the i-th of the next rows.
func (c wideCounter) row(i int) Mem {
	offset := GP64()
	SHLXL(c.rowShift, Mem{Base: c.next, Disp: 4 * i}, offset.As32())
	return Mem{Base: c.word, Index: offset, Scale: 8}
}

func (c wideCounter) nextPair() {
	ADDQ(U8(16), c.word)
	CMPQ(c.word, c.wordsEnd)
	JB(LabelRef("pair"))
}

// nextRun returns from the kernel after the last run.
func (c wideCounter) nextRun() {
	ADDQ(U8(8), c.runs)
	DECQ(c.count)
	JNZ(LabelRef("run"))
	VZEROUPPER()
	RET()
}
