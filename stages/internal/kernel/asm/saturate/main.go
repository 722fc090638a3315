// Command saturate generates the kernels of saturate.go. AVX-512 uses their AVX2 forms.
package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const (
	lanes       = 4  // kernel.saturateLanes
	seriesTerms = 10 // of a kernel.tanhTerms
	squarings   = 8  // kernel.tanhSquarings
)

func main() {
	root()
	tanh()
	Generate()
}

// field returns a vector that is filled with one of the floats at a pointer.
func field(pointer reg.Register, i int) reg.VecVirtual {
	v := YMM()
	VBROADCASTSD(Mem{Base: pointer, Disp: 8 * i}, v)
	return v
}

// saturate writes the loop of a function. curve replaces x with the curve's value there.
func saturate(curve func(x, ceiling reg.VecVirtual)) {
	dst, src, factors := Load(Param("dst"), GP64()), Load(Param("src"), GP64()), Load(Param("factors"), GP64())
	i, n, s := GP64(), Load(Param("n"), GP64()), Load(Param("saturation"), GP64())
	noise, least, ceiling := field(s, 0), field(s, 1), field(s, 2)
	XORQ(i, i)

	Label("vector")
	x, counts := YMM(), YMM()
	VMOVUPD(Mem{Base: src, Index: i, Scale: 8}, x)
	VMULPD(Mem{Base: factors, Index: i, Scale: 8}, x, x)
	const atLeast = 0x0d
	VCMPPD(U8(atLeast), noise, x, counts)
	VMAXPD(least, x, x)
	VANDPD(counts, x, x)
	curve(x, ceiling)
	VSUBPD(ceiling, x, x)
	VCVTPD2PSY(x, x.AsX())
	VMOVUPS(x.AsX(), Mem{Base: dst, Index: i, Scale: 4})
	ADDQ(Imm(lanes), i)
	CMPQ(i, n)
	JLT(LabelRef("vector"))
	VZEROUPPER()
	RET()
}

func root() {
	TEXT("saturateRootAssembly", NOSPLIT, "func(dst *float32, src, factors *float64, n int, saturation *float64)")
	Pragma("noescape")
	saturate(func(x, ceiling reg.VecVirtual) {
		VSQRTPD(x, x)
		VMINPD(ceiling, x, x)
	})
}

func tanh() {
	TEXT("saturateTanhAssembly", NOSPLIT,
		"func(dst *float32, src, factors *float64, n int, saturation, terms *float64)")
	Pragma("noescape")
	terms := Load(Param("terms"), GP64())
	const series = 2 // its place among the terms
	scale, highest, one, two := field(terms, 0), field(terms, 1), field(terms, series+seriesTerms-1), YMM()
	VADDPD(one, one, two)
	saturate(func(x, ceiling reg.VecVirtual) {
		VMULPD(scale, x, x)
		VMINPD(highest, x, x)
		power := field(terms, series)
		for i := 1; i < seriesTerms; i++ {
			VFMADD213PD(field(terms, series+i), x, power)
		}
		for range squarings {
			VMULPD(power, power, power)
		}
		VADDPD(one, power, power)
		VDIVPD(power, two, power)
		VSUBPD(power, one, x)
		VMULPD(ceiling, x, x)
	})
}
