// Command roots generates the kernel of roots.go. Memory sets its pace, so AVX-512 uses the AVX2 form.
package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
)

const groupBytes = 32 // kernel.rootsLanes floats

func main() {
	TEXT("rootsVector", NOSPLIT, "func(dst *float32, scale float64, src *float32, groups int)")
	Pragma("noescape")
	dst, src := Mem{Base: Load(Param("dst"), GP64())}, Mem{Base: Load(Param("src"), GP64())}
	groups, scale := Load(Param("groups"), GP64()), YMM()
	VBROADCASTSD(Load(Param("scale"), XMM()), scale)

	Label("group")
	low, high := YMM(), YMM()
	VCVTPS2PD(src, low)
	VCVTPS2PD(src.Offset(groupBytes/2), high)
	VMULPD(scale, low, low)
	VMULPD(scale, high, high)
	VCVTPD2PSY(low, low.AsX())
	VCVTPD2PSY(high, high.AsX())
	VINSERTF128(U8(1), high.AsX(), low, low)
	VSQRTPS(low, low)
	VMOVUPS(low, dst)
	ADDQ(U8(groupBytes), src.Base)
	ADDQ(U8(groupBytes), dst.Base)
	DECQ(groups)
	JNZ(LabelRef("group"))
	VZEROUPPER()
	RET()
	Generate()
}
