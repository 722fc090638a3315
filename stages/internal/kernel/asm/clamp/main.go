// Command clamp generates the kernels of clamp.go.
package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/xp/xp/stages/internal/kernel/asm/lanes"
)

const groupBytes = 32 * 4

func main() {
	for _, width := range lanes.Widths {
		TEXT("clamp"+width.Suffix, NOSPLIT, "func(dst, src *float32, groups int, sums *[2][32]float32)")
		Pragma("noescape")
		dst, src, groups := Load(Param("dst"), GP64()), Load(Param("src"), GP64()), Load(Param("groups"), GP64())
		high, low := width.Repeated(math.Float32bits(1)), width.Repeated(math.Float32bits(-1))
		magnitude := width.Repeated(math.MaxInt32)
		var sizes, gaps []reg.VecVirtual
		for range groupBytes / width.Bytes {
			sizes, gaps = append(sizes, width.Zero()), append(gaps, width.Zero())
		}

		Label("group")
		for v := range sizes {
			x, clamped := width.New(), width.New()
			VMOVUPS(Mem{Base: src, Disp: v * width.Bytes}, x)
			VMINPS(high, x, clamped)
			VMAXPS(low, clamped, clamped)
			VMOVUPS(clamped, Mem{Base: dst, Disp: v * width.Bytes})
			VANDPS(magnitude, x, x)
			VADDPS(x, sizes[v], sizes[v])
			VANDPS(magnitude, clamped, clamped)
			VSUBPS(clamped, high, clamped)
			VFMADD231PS(clamped, clamped, gaps[v])
		}
		ADDQ(U32(groupBytes), src)
		ADDQ(U32(groupBytes), dst)
		DECQ(groups)
		JNZ(LabelRef("group"))

		sums := Load(Param("sums"), GP64())
		for v, sum := range append(sizes, gaps...) {
			VMOVUPS(sum, Mem{Base: sums, Disp: v * width.Bytes})
		}
		VZEROUPPER()
		RET()
	}
	Generate()
}
