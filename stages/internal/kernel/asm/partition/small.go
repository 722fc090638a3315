package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/xp/xp/stages/internal/kernel/asm/lanes"
)

const (
	wideItems  = 16 // in a vector of AVX-512
	wideBytes  = 4 * wideItems
	setVectors = 16 // kernel.smallSet
)

var avx512 = lanes.Widths[1]

// partitionBySmall holds the whole set in registers, and looks 32 items up at a time.
func partitionBySmall() {
	TEXT("partitionBySmallAVX512", NOSPLIT, "func(dst, items []uint32, marks []uint64, set *uint64) int")
	Pragma("noescape")
	Doc("Takes a multiple of 32 items, with room in dst for 16 more, and returns how many went to the front.")
	dst, back := Load(Param("dst").Base(), GP64()), Load(Param("dst").Len(), GP64())
	items := Mem{Base: Load(Param("items").Base(), GP64())}
	left := Load(Param("items").Len(), GP64())
	marks := Mem{Base: Load(Param("marks").Base(), GP64())}
	set := loadSet(Mem{Base: Load(Param("set"), GP64())})
	backwards := reversal()
	front := GP64()
	XORL(front.As32(), front.As32())

	Label("next")
	halves := []reg.VecVirtual{ZMM(), ZMM()}
	for i, half := range halves {
		VMOVDQU32(items.Offset(i*wideBytes), half)
	}
	marked := set.marksOf(halves[0], halves[1])
	KMOVD(marked, marks)
	for _, half := range halves {
		unmarked, toFront, toBack := K(), ZMM(), ZMM()
		KNOTW(marked, unmarked)
		VPCOMPRESSD_Z(half, unmarked, toFront)
		VPCOMPRESSD_Z(half, marked, toBack)
		VPERMD(toBack, backwards, toBack)
		VMOVDQU32(toFront, Mem{Base: dst, Index: front, Scale: 4})
		VMOVDQU32(toBack, Mem{Base: dst, Index: back, Scale: 4, Disp: -wideBytes})
		count := GP64()
		KMOVW(unmarked, count.As32())
		POPCNTL(count.As32(), count.As32())
		ADDQ(count, front)
		LEAQ(Mem{Base: back, Index: count, Scale: 1, Disp: -wideItems}, back)
		KSHIFTRD(U8(wideItems), marked, marked)
	}
	ADDQ(U8(2*wideItems/8), marks.Base)
	ADDQ(U32(2*wideBytes), items.Base)
	SUBQ(U8(2*wideItems), left)
	JNZ(LabelRef("next"))

	Store(front, ReturnIndex(0))
	VZEROUPPER()
	RET()
}

// reversal returns the order that turns a vector round.
func reversal() reg.VecVirtual {
	data := GLOBL("partitionReversal", RODATA|NOPTR)
	for lane := range wideItems {
		DATA(4*lane, U32(wideItems-1-lane))
	}
	order := ZMM()
	VMOVDQU32(data, order)
	return order
}

// heldSet is a set in registers, as words of 16 bits. An item's lowest four bits say which bit of a word it is,
// the next six which word of a pair of vectors, and the rest which pair.
type heldSet struct {
	vectors  [setVectors]reg.VecVirtual
	pairBits []reg.VecVirtual
	lowBits  reg.VecVirtual
}

func loadSet(from Mem) heldSet {
	const inBothHalves, firstPairBit = 0x10001, 1 << 10
	set := heldSet{lowBits: avx512.Repeated(15 * inBothHalves)}
	for i := range set.vectors {
		set.vectors[i] = ZMM()
		VMOVDQU32(from.Offset(i*wideBytes), set.vectors[i])
	}
	for bit := uint32(firstPairBit); bit < setVectors*wideBytes*8; bit *= 2 {
		set.pairBits = append(set.pairBits, avx512.Repeated(bit*inBothHalves))
	}
	return set
}

// marksOf returns a mask of those of 32 items that are in the set.
func (s heldSet) marksOf(first, second reg.VecVirtual) reg.OpmaskVirtual {
	items, upper, places := ZMM(), YMM(), ZMM()
	VPMOVDW(first, items.AsY())
	VPMOVDW(second, upper)
	VINSERTI64X4(U8(1), upper, items, items)
	VPSRLW(U8(4), items, places)
	var choices []reg.OpmaskVirtual
	for _, bit := range s.pairBits {
		choice := K()
		VPTESTMW(bit, items, choice)
		choices = append(choices, choice)
	}
	words := pickWords(s.vectors[:], places, choices)

	// A shift by 15 − item % 16 brings the item's bit to the top of its word, from where it goes into the mask.
	toTop, marked := ZMM(), K()
	VPANDND(s.lowBits, items, toTop)
	VPSLLVW(toTop, words, words)
	VPMOVW2M(words, marked)
	return marked
}

// pickWords looks the places up in both halves of the vectors, and keeps the half that the last choice says.
func pickWords(vectors []reg.VecVirtual, places reg.VecVirtual, choices []reg.OpmaskVirtual) reg.VecVirtual {
	if len(choices) == 0 {
		words := ZMM()
		VMOVDQA32(places, words)
		VPERMI2W(vectors[1], vectors[0], words)
		return words
	}
	last := len(choices) - 1
	lower := pickWords(vectors[:len(vectors)/2], places, choices[:last])
	upper := pickWords(vectors[len(vectors)/2:], places, choices[:last])
	VPBLENDMW(upper, lower, choices[last], lower)
	return lower
}
