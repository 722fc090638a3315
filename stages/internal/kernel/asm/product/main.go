// Command product generates the kernels of product.go.
package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/xp/xp/stages/internal/kernel/asm/lanes"
)

// A tile of six rows by two vectors, two vectors of b and an entry of a fill all but one of AVX2's registers.
const tileRows = 6

// precision holds the instructions for one type of float.
type precision struct {
	bits               int
	broadcast          func(...Op)
	fma, add, subtract func(...Op)
}

func main() {
	for _, p := range []precision{
		{32, VBROADCASTSS, VFMADD231PS, VADDPS, VSUBPS},
		{64, VBROADCASTSD, VFMADD231PD, VADDPD, VSUBPD},
	} {
		for _, width := range lanes.Widths {
			generator{precision: p, Width: width}.function()
		}
	}
	Generate()
}

type generator struct {
	precision
	lanes.Width
	c, cRow, aRow, aStep, b, bStep, second, count reg.Register
}

func (g generator) function() {
	TEXT(fmt.Sprintf("product%d%s", g.bits, g.Suffix), NOSPLIT,
		"func(mode int, c *byte, cRow int, a *byte, aRow, aStep int, b *byte, bStep, bSecond, bNext, rows, tiles, depth int)")
	Pragma("noescape")
	Doc("Works along a row of tiles, each two vectors wide. Steps are in bytes: bSecond to a tile's second vector, bNext to the next tile.")
	load := func(name string) reg.Register { return Load(Param(name), GP64()) }
	g.c, g.cRow, g.aRow, g.aStep = load("c"), load("cRow"), load("aRow"), load("aStep")
	g.b, g.bStep, g.second, g.count = load("b"), load("bStep"), load("bSecond"), load("tiles")
	rows := load("rows")
	for r := 1; r < tileRows; r++ {
		CMPQ(rows, U8(r))
		JE(LabelRef(fmt.Sprint("tile", r)))
	}
	for r := tileRows; r > 0; r-- {
		g.tiles(r)
	}
}

// tiles writes the whole kernel for one number of rows.
func (g generator) tiles(rows int) {
	label := func(name string) string { return fmt.Sprint(name, rows) }
	Label(label("tile"))
	sums := make([][2]reg.VecVirtual, rows)
	for r := range sums {
		sums[r] = [2]reg.VecVirtual{g.Zero(), g.Zero()}
	}
	upper, lower, b := Load(Param("a"), GP64()), GP64(), GP64()
	LEAQ(Mem{Base: upper, Index: g.aRow, Scale: 2}, lower)
	ADDQ(g.aRow, lower)
	MOVQ(g.b, b)
	depth := Load(Param("depth"), GP64())

	Label(label("step"))
	left, right := g.New(), g.New()
	VMOVUPS(Mem{Base: b}, left)
	VMOVUPS(Mem{Base: b, Index: g.second, Scale: 1}, right)
	for r, sum := range sums {
		at := Mem{Base: []reg.Register{upper, lower}[r/3]}
		if r%3 > 0 {
			at = at.Idx(g.aRow, uint8(r%3))
		}
		entry := g.New()
		g.broadcast(at, entry)
		g.fma(left, entry, sum[0])
		g.fma(right, entry, sum[1])
	}
	ADDQ(g.aStep, upper)
	ADDQ(g.aStep, lower)
	ADDQ(g.bStep, b)
	DECQ(depth)
	JNZ(LabelRef(label("step")))

	eachSum := func(do func(sum reg.VecVirtual, at Mem)) {
		row := GP64()
		MOVQ(g.c, row)
		for _, sum := range sums {
			do(sum[0], Mem{Base: row})
			do(sum[1], Mem{Base: row, Disp: g.Bytes})
			ADDQ(g.cRow, row)
		}
	}
	CMPQ(Load(Param("mode"), GP64()), U8(1))
	JL(LabelRef(label("store")))
	JE(LabelRef(label("add")))
	eachSum(func(sum reg.VecVirtual, at Mem) {
		old := g.New()
		VMOVUPS(at, old)
		g.subtract(sum, old, sum)
	})
	JMP(LabelRef(label("store")))
	Label(label("add"))
	eachSum(func(sum reg.VecVirtual, at Mem) { g.add(at, sum, sum) })
	Label(label("store"))
	eachSum(func(sum reg.VecVirtual, at Mem) { VMOVUPS(sum, at) })

	ADDQ(U32(2*g.Bytes), g.c)
	ADDQ(Load(Param("bNext"), GP64()), g.b)
	DECQ(g.count)
	JNZ(LabelRef(label("tile")))
	VZEROUPPER()
	RET()
}
