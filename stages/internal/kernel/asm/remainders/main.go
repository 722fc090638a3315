// Command remainders generates the kernels of remainders.go.
package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/xp/xp/stages/internal/kernel/asm/lanes"
)

const groupLanes = 8 // kernel.remaindersLanes

func main() {
	ramp := GLOBL("remaindersRamp", RODATA|NOPTR)
	for lane := range groupLanes {
		DATA(4*lane, U32(lane))
	}
	for _, width := range lanes.Widths {
		remainders(width, ramp)
	}
	Generate()
}

// remainders divides a vector of doubles at a time. Their integers fill half a vector.
func remainders(width lanes.Width, ramp Mem) {
	TEXT("remainders"+width.Suffix, NOSPLIT, "func(numbers *uint32, firstDivisor, groups int)")
	Pragma("noescape")
	half, truncate := XMM, VCVTTPD2DQY
	if width.Wide() {
		half, truncate = YMM, VCVTTPD2DQ
	}
	together := width.Bytes / 8
	numbers := Mem{Base: Load(Param("numbers"), GP64())}
	groups := Load(Param("groups"), GP64())
	divisors := half()
	VMOVQ(Load(Param("firstDivisor"), GP64()), divisors.AsX())
	VPBROADCASTD(divisors.AsX(), divisors)
	VPSUBD(ramp, divisors, divisors)
	step := half()
	VPBROADCASTD(width.Repeated(uint32(together)).AsX(), step)

	Label("group")
	for range groupLanes / together {
		left, multiples := half(), half()
		VMOVDQU(numbers, left)
		truncate(divide(width, left, divisors), multiples)
		VPMULLD(divisors, multiples, multiples)
		VPSUBD(multiples, left, left)
		VMOVDQU(left, numbers)
		VPSUBD(step, divisors, divisors)
		ADDQ(U8(4*together), numbers.Base)
	}
	DECQ(groups)
	JNZ(LabelRef("group"))
	VZEROUPPER()
	RET()
}

// divide returns the quotients of integers as doubles.
func divide(width lanes.Width, numbers, divisors Op) reg.VecVirtual {
	quotients, wideDivisors := width.New(), width.New()
	VCVTDQ2PD(numbers, quotients)
	VCVTDQ2PD(divisors, wideDivisors)
	VDIVPD(wideDivisors, quotients, quotients)
	return quotients
}
