// Command overlap generates the kernels of overlap.go.
package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/xp/xp/stages/internal/kernel/asm/lanes"
)

const (
	rowBytes  = 128 // kernel.OverlapWidth numbers of 16 bits
	termBytes = 8
)

func main() {
	for _, width := range lanes.Widths {
		overlap(width)
		overlaps(width)
		atLeast(width)
	}
	Generate()
}

func base(slice string) Mem {
	return Mem{Base: Load(Param(slice).Base(), GP64())}
}

func length(slice string) reg.Register { return Load(Param(slice).Len(), GP64()) }

// while repeats body, and takes step from left each time, as long as that much is left.
func while(label string, left reg.Register, step int, body func()) {
	CMPQ(left, U32(step))
	JL(LabelRef(label + "_done"))
	Label(label)
	body()
	SUBQ(U32(step), left)
	CMPQ(left, U32(step))
	JGE(LabelRef(label))
	Label(label + "_done")
}

func advance(bytes int, pointers ...Mem) {
	for _, pointer := range pointers {
		ADDQ(U32(bytes), pointer.Base)
	}
}

func overlap(width lanes.Width) {
	TEXT("overlap"+width.Suffix, NOSPLIT, "func(scale float64, x, y []float64) float64")
	Pragma("noescape")
	x, y, left := base("x"), base("y"), length("x")
	scale := width.New()
	VBROADCASTSD(address("scale"), scale)
	sums := []reg.VecVirtual{width.Zero(), width.Zero(), width.Zero(), width.Zero()}
	add := func(sums []reg.VecVirtual) func() {
		return func() {
			for i, sum := range sums {
				v := width.New()
				VMULPD(x.Offset(i*width.Bytes), scale, v)
				VMINPD(y.Offset(i*width.Bytes), v, v)
				VADDPD(v, sum, sum)
			}
			advance(len(sums)*width.Bytes, x, y)
		}
	}
	while("fours", left, len(sums)*width.Bytes/8, add(sums))
	while("ones", left, width.Bytes/8, add(sums[:1]))
	VADDPD(sums[1], sums[0], sums[0])
	VADDPD(sums[3], sums[2], sums[2])
	VADDPD(sums[2], sums[0], sums[0])
	width.Fold(sums[0], VADDPD)
	sum, v := sums[0].AsX(), XMM()
	VUNPCKHPD(sum, sum, v)
	VADDSD(v, sum, sum)
	while("tail", left, 1, func() {
		VMULSD(x, scale.AsX(), v)
		VMINSD(y, v, v)
		VADDSD(v, sum, sum)
		advance(8, x, y)
	})
	VZEROUPPER()
	Store(sum, ReturnIndex(0))
	RET()
}

func address(parameter string) Mem {
	resolved, err := Param(parameter).Resolve()
	if err != nil {
		panic(err)
	}
	return resolved.Addr
}

func overlaps(width lanes.Width) {
	TEXT("overlaps"+width.Suffix, NOSPLIT, "func(sums []uint16, terms []uint64, panels []uint16, rows int) uint16")
	Pragma("noescape")
	out, panel, columns := base("sums"), base("panels"), length("sums")
	panelBytes := Load(Param("rows"), GP64())
	IMUL3Q(U32(rowBytes), panelBytes, panelBytes)
	largest := width.Zero()
	while("panels", columns, rowBytes/2, func() {
		sums := make([]reg.VecVirtual, rowBytes/width.Bytes)
		for i := range sums {
			sums[i] = width.Zero()
		}
		term, terms := base("terms"), length("terms")
		while("terms", terms, 1, func() {
			row, value := GP64(), width.New()
			MOVL(term, row.As32())
			ADDQ(panel.Base, row)
			VPBROADCASTD(term.Offset(4), value)
			for i, sum := range sums {
				v := width.New()
				VPMINUW(Mem{Base: row, Disp: i * width.Bytes}, value, v)
				VPADDW(v, sum, sum)
			}
			advance(termBytes, term)
		})
		for i, sum := range sums {
			VMOVUPS(sum, out.Offset(i*width.Bytes))
			VPMAXUW(sum, largest, largest)
		}
		advance(rowBytes, out)
		ADDQ(panelBytes, panel.Base)
	})
	width.Fold(largest, VPMAXUW)
	// There is a horizontal minimum but no maximum, so take it of the complements.
	ones, result := XMM(), GP32()
	VPCMPEQW(largest.AsX(), largest.AsX(), ones)
	VPXOR(ones, largest.AsX(), ones)
	VPHMINPOSUW(ones, ones)
	VMOVD(ones, result)
	NOTL(result)
	VZEROUPPER()
	Store(result.As16(), ReturnIndex(0))
	RET()
}

func atLeast(width lanes.Width) {
	TEXT("atLeast"+width.Suffix, NOSPLIT, "func(masks []uint64, values []uint16, floor uint16)")
	Pragma("noescape")
	masks, values, left := base("masks"), base("values"), length("masks")
	floor := width.New()
	VMOVD(Load(Param("floor"), GP32()), floor.AsX())
	VPBROADCASTW(floor.AsX(), floor)
	while("masks", left, 1, func() {
		for half := range 2 {
			MOVL(reaching(width, values.Offset(64*half), floor), masks.Offset(4*half))
		}
		advance(8, masks)
		advance(128, values)
	})
	VZEROUPPER()
	RET()
}

// reaching returns a bit for each of 32 values, set where it is at least floor.
func reaching(width lanes.Width, values Mem, floor reg.VecVirtual) reg.Register {
	bits := GP32()
	if width.Wide() {
		const lessOrEqual = 2
		mask := K()
		VPCMPUW(U8(lessOrEqual), values, floor, mask) // floor ≤ values
		KMOVD(mask, bits)
		return bits
	}
	low, high := YMM(), YMM()
	for i, v := range []reg.VecVirtual{low, high} {
		VPMINUW(values.Offset(32*i), floor, v)
		VPCMPEQW(floor, v, v)
	}
	VPACKSSWB(high, low, low)
	VPERMQ(U8(0b11_01_10_00), low, low) // packing interleaves the 128-bit halves
	VPMOVMSKB(low, bits)
	return bits
}
