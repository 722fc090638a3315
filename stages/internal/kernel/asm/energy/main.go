// Command energy generates the kernels of energy.go.
package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/xp/xp/stages/internal/kernel/asm/lanes"
)

const seriesTerms = 7 // of kernel.expSeries

// width is that of the kernel that is being written.
var width lanes.Width

func main() {
	for _, width = range lanes.Widths {
		energies()
		tanhBelow()
		rootBelow()
	}
	Generate()
}

// eachVector writes the rest of a function: a loop over its n values. at holds their place in each of the arrays.
func eachVector(arrays []string, body func(at map[string]Mem)) {
	i, n := GP64(), Load(Param("n"), GP64())
	at := map[string]Mem{}
	for _, name := range arrays {
		at[name] = Mem{Base: Load(Param(name), GP64()), Index: i, Scale: 4}
	}
	XORQ(i, i)
	Label("vector")
	body(at)
	ADDQ(U8(width.Bytes/4), i)
	CMPQ(i, n)
	JLT(LabelRef("vector"))
	VZEROUPPER()
	RET()
}

func load(from Mem) reg.VecVirtual {
	v := width.New()
	VMOVUPS(from, v)
	return v
}

// repeated returns a vector that is filled with one of the floats that an argument points to.
func repeated(name string, i int) reg.VecVirtual {
	v := width.New()
	VBROADCASTSS(Mem{Base: Load(Param(name), GP64()), Disp: 4 * i}, v)
	return v
}

func energies() {
	TEXT("energies"+width.Suffix, NOSPLIT, "func(plus, minus, pRe, pIm, qRe, qIm *float32, n int)")
	Pragma("noescape")
	eachVector([]string{"plus", "minus", "pRe", "pIm", "qRe", "qIm"}, func(at map[string]Mem) {
		pRe, pIm, qRe, qIm := load(at["pRe"]), load(at["pIm"]), load(at["qRe"]), load(at["qIm"])
		squaredSize := func(joinRe, joinIm func(...Op), to Mem) {
			re, im := width.New(), width.New()
			joinRe(qIm, pRe, re)
			joinIm(qRe, pIm, im)
			VMULPS(re, re, re)
			VFMADD231PS(im, im, re)
			VMOVUPS(re, to)
		}
		squaredSize(VADDPS, VSUBPS, at["minus"])
		squaredSize(VSUBPS, VADDPS, at["plus"])
	})
}

func tanhBelow() {
	TEXT("tanhBelow"+width.Suffix, NOSPLIT, "func(dst, src, factors *float32, n int, numerator, series *float32)")
	Pragma("noescape")
	numerator := repeated("numerator", 0)
	var series [seriesTerms]reg.VecVirtual
	for i := range series {
		series[i] = repeated("series", i)
	}
	one := series[seriesTerms-1]
	eachVector([]string{"dst", "src", "factors"}, func(at map[string]Mem) {
		x, power := load(at["src"]), width.New()
		VMULPS(at["factors"], x, x)
		VMOVAPS(series[0], power)
		for _, coefficient := range series[1:] {
			VFMADD213PS(coefficient, x, power)
		}
		VMULPS(power, power, power)
		VMULPS(power, power, power)
		VFMADD213PS(one, power, power)
		VDIVPS(power, numerator, power)
		VMOVUPS(power, at["dst"])
	})
}

func rootBelow() {
	TEXT("rootBelow"+width.Suffix, NOSPLIT, "func(dst, src, factors *float32, n int, ceiling *float32)")
	Pragma("noescape")
	ceiling := repeated("ceiling", 0)
	eachVector([]string{"dst", "src", "factors"}, func(at map[string]Mem) {
		x := load(at["src"])
		VMULPS(at["factors"], x, x)
		VSQRTPS(x, x)
		VMINPS(ceiling, x, x)
		VSUBPS(ceiling, x, x)
		VMOVUPS(x, at["dst"])
	})
}
