// Command remainders generates the kernel of remainders.go. The swaps that follow it set the pace, so AVX-512 uses the
// AVX2 form.
package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/xp/xp/stages/internal/kernel/asm/lanes"
)

const groupLanes, groupBytes = 8, 32 // kernel.remaindersLanes numbers

func main() {
	ramp := GLOBL("remaindersRamp", RODATA|NOPTR)
	for lane := range groupLanes {
		DATA(4*lane, U32(lane))
	}

	TEXT("remaindersVector", NOSPLIT, "func(numbers *uint32, firstDivisor, groups int)")
	Pragma("noescape")
	numbers := Mem{Base: Load(Param("numbers"), GP64())}
	groups := Load(Param("groups"), GP64())
	divisors := YMM()
	VMOVQ(Load(Param("firstDivisor"), GP64()), divisors.AsX())
	VPBROADCASTD(divisors.AsX(), divisors)
	VPSUBD(ramp, divisors, divisors)
	step := lanes.Widths[0].Repeated(groupLanes)

	Label("group")
	upperDivisors := XMM()
	VEXTRACTI128(U8(1), divisors, upperDivisors)
	quotients := divide(numbers, divisors.AsX())
	upperQuotients := divide(numbers.Offset(groupBytes/2), upperDivisors)
	VINSERTI128(U8(1), upperQuotients.AsX(), quotients, quotients)
	multiples, left := YMM(), YMM()
	VPMULLD(divisors, quotients, multiples)
	VMOVDQU(numbers, left)
	VPSUBD(multiples, left, left)
	VMOVDQU(left, numbers)
	VPSUBD(step, divisors, divisors)
	ADDQ(U8(groupBytes), numbers.Base)
	DECQ(groups)
	JNZ(LabelRef("group"))
	VZEROUPPER()
	RET()
	Generate()
}

// divide returns a register whose lower half has the whole quotients of four numbers.
func divide(numbers, divisors Op) reg.VecVirtual {
	quotients, wideDivisors := YMM(), YMM()
	VCVTDQ2PD(numbers, quotients)
	VCVTDQ2PD(divisors, wideDivisors)
	VDIVPD(wideDivisors, quotients, quotients)
	VCVTTPD2DQY(quotients, quotients.AsX())
	return quotients
}
