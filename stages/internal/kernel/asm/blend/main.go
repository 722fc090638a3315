// Command blend generates the kernels of blend.go. They are a small part of any stage, so AVX-512 uses the AVX2 forms.
package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const (
	vectorLanes  = 4
	groupVectors = 2 // kernel.blendLanes columns
	floatBytes   = 8
)

func main() {
	blend("blendBytesVector", "uint8", 1, func(from Mem, to reg.VecVirtual) {
		VPMOVZXBD(from, to.AsX())
		VCVTDQ2PD(to.AsX(), to)
	})
	blend("blendFloatsVector", "float64", floatBytes, func(from Mem, to reg.VecVirtual) { VMOVUPD(from, to) })
	Generate()
}

// blend writes the kernel for one type of pixel. read turns pixels into a vector of floats.
func blend(name, pixel string, pixelBytes int, read func(from Mem, to reg.VecVirtual)) {
	TEXT(name, NOSPLIT, "func(dst *float64, rows *"+pixel+", width int, weights *float64, count, groups int)")
	Pragma("noescape")
	dst := Mem{Base: Load(Param("dst"), GP64())}
	rows := Mem{Base: Load(Param("rows"), GP64())}
	width := Load(Param("width"), GP64())
	weights := Load(Param("weights"), GP64())
	count := Load(Param("count"), GP64())
	groups := Load(Param("groups"), GP64())

	Label("group")
	var firsts, sums [groupVectors]reg.VecVirtual
	for v := range groupVectors {
		firsts[v] = YMM()
		sums[v] = YMM()
		read(rows.Offset(v*vectorLanes*pixelBytes), firsts[v])
		VMOVAPD(firsts[v], sums[v])
	}
	row := Mem{Base: GP64()}
	MOVQ(rows.Base, row.Base)
	k := GP64()
	XORQ(k, k)

	Label("row")
	LEAQ(row.Idx(width, uint8(pixelBytes)), row.Base)
	weight := YMM()
	VBROADCASTSD(Mem{Base: weights}.Idx(k, floatBytes), weight)
	for v := range groupVectors {
		pull := YMM()
		read(row.Offset(v*vectorLanes*pixelBytes), pull)
		VSUBPD(firsts[v], pull, pull)
		VMULPD(weight, pull, pull)
		VADDPD(pull, sums[v], sums[v])
	}
	INCQ(k)
	CMPQ(k, count)
	JNE(LabelRef("row"))

	for v, sum := range sums {
		VMOVUPD(sum, dst.Offset(v*vectorLanes*floatBytes))
	}
	ADDQ(U8(groupVectors*vectorLanes*floatBytes), dst.Base)
	ADDQ(U8(groupVectors*vectorLanes*pixelBytes), rows.Base)
	DECQ(groups)
	JNZ(LabelRef("group"))
	VZEROUPPER()
	RET()
}
