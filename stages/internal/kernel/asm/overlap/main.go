// Overlap generates the kernels of overlap.go.
package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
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
	build.Generate()
}

func base(slice string) operand.Mem {
	return operand.Mem{Base: build.Load(build.Param(slice).Base(), build.GP64())}
}

func length(slice string) reg.Register { return build.Load(build.Param(slice).Len(), build.GP64()) }

// while repeats body, and takes step from left each time, as long as that much is left.
func while(label string, left reg.Register, step int, body func()) {
	build.CMPQ(left, operand.U32(step))
	build.JL(operand.LabelRef(label + "_done"))
	build.Label(label)
	body()
	build.SUBQ(operand.U32(step), left)
	build.CMPQ(left, operand.U32(step))
	build.JGE(operand.LabelRef(label))
	build.Label(label + "_done")
}

func advance(bytes int, pointers ...operand.Mem) {
	for _, pointer := range pointers {
		build.ADDQ(operand.U32(bytes), pointer.Base)
	}
}

// fold combines the 128-bit parts of v into its lowest.
func fold(width lanes.Width, v reg.VecVirtual, combine func(...operand.Op)) {
	upper := build.YMM()
	if width.Wide() {
		build.VEXTRACTI64X4(operand.U8(1), v, upper)
		combine(upper, v.AsY(), v.AsY())
	}
	build.VEXTRACTI128(operand.U8(1), v.AsY(), upper.AsX())
	combine(upper.AsX(), v.AsX(), v.AsX())
}

func overlap(width lanes.Width) {
	build.TEXT("overlap"+width.Suffix, build.NOSPLIT, "func(scale float64, x, y []float64) float64")
	build.Pragma("noescape")
	x, y, left := base("x"), base("y"), length("x")
	scale := width.New()
	build.VBROADCASTSD(address("scale"), scale)
	sums := []reg.VecVirtual{width.Zero(), width.Zero(), width.Zero(), width.Zero()}
	add := func(sums []reg.VecVirtual) func() {
		return func() {
			for i, sum := range sums {
				v := width.New()
				build.VMULPD(x.Offset(i*width.Bytes), scale, v)
				build.VMINPD(y.Offset(i*width.Bytes), v, v)
				build.VADDPD(v, sum, sum)
			}
			advance(len(sums)*width.Bytes, x, y)
		}
	}
	while("fours", left, len(sums)*width.Bytes/8, add(sums))
	while("ones", left, width.Bytes/8, add(sums[:1]))
	build.VADDPD(sums[1], sums[0], sums[0])
	build.VADDPD(sums[3], sums[2], sums[2])
	build.VADDPD(sums[2], sums[0], sums[0])
	fold(width, sums[0], build.VADDPD)
	sum, v := sums[0].AsX(), build.XMM()
	build.VUNPCKHPD(sum, sum, v)
	build.VADDSD(v, sum, sum)
	while("tail", left, 1, func() {
		build.VMULSD(x, scale.AsX(), v)
		build.VMINSD(y, v, v)
		build.VADDSD(v, sum, sum)
		advance(8, x, y)
	})
	build.VZEROUPPER()
	build.Store(sum, build.ReturnIndex(0))
	build.RET()
}

func address(parameter string) operand.Mem {
	resolved, err := build.Param(parameter).Resolve()
	if err != nil {
		panic(err)
	}
	return resolved.Addr
}

func overlaps(width lanes.Width) {
	build.TEXT("overlaps"+width.Suffix, build.NOSPLIT, "func(sums []uint16, terms []uint64, panels []uint16, rows int) uint16")
	build.Pragma("noescape")
	out, panel, columns := base("sums"), base("panels"), length("sums")
	panelBytes := build.Load(build.Param("rows"), build.GP64())
	build.IMUL3Q(operand.U32(rowBytes), panelBytes, panelBytes)
	largest := width.Zero()
	while("panels", columns, rowBytes/2, func() {
		sums := make([]reg.VecVirtual, rowBytes/width.Bytes)
		for i := range sums {
			sums[i] = width.Zero()
		}
		term, terms := base("terms"), length("terms")
		while("terms", terms, 1, func() {
			row, value := build.GP64(), width.New()
			build.MOVL(term, row.As32())
			build.ADDQ(panel.Base, row)
			build.VPBROADCASTD(term.Offset(4), value)
			for i, sum := range sums {
				v := width.New()
				build.VPMINUW(operand.Mem{Base: row, Disp: i * width.Bytes}, value, v)
				build.VPADDW(v, sum, sum)
			}
			advance(termBytes, term)
		})
		for i, sum := range sums {
			build.VMOVUPS(sum, out.Offset(i*width.Bytes))
			build.VPMAXUW(sum, largest, largest)
		}
		advance(rowBytes, out)
		build.ADDQ(panelBytes, panel.Base)
	})
	fold(width, largest, build.VPMAXUW)
	// There is a horizontal minimum but no maximum, so take it of the complements.
	ones, result := build.XMM(), build.GP32()
	build.VPCMPEQW(largest.AsX(), largest.AsX(), ones)
	build.VPXOR(ones, largest.AsX(), ones)
	build.VPHMINPOSUW(ones, ones)
	build.VMOVD(ones, result)
	build.NOTL(result)
	build.VZEROUPPER()
	build.Store(result.As16(), build.ReturnIndex(0))
	build.RET()
}

func atLeast(width lanes.Width) {
	build.TEXT("atLeast"+width.Suffix, build.NOSPLIT, "func(masks []uint64, values []uint16, floor uint16)")
	build.Pragma("noescape")
	masks, values, left := base("masks"), base("values"), length("masks")
	floor := width.New()
	build.VMOVD(build.Load(build.Param("floor"), build.GP32()), floor.AsX())
	build.VPBROADCASTW(floor.AsX(), floor)
	while("masks", left, 1, func() {
		for half := range 2 {
			build.MOVL(reaching(width, values.Offset(64*half), floor), masks.Offset(4*half))
		}
		advance(8, masks)
		advance(128, values)
	})
	build.VZEROUPPER()
	build.RET()
}

// reaching returns a bit for each of 32 values, set where it is at least floor.
func reaching(width lanes.Width, values operand.Mem, floor reg.VecVirtual) reg.Register {
	bits := build.GP32()
	if width.Wide() {
		const lessOrEqual = 2
		mask := build.K()
		build.VPCMPUW(operand.U8(lessOrEqual), values, floor, mask) // floor ≤ values
		build.KMOVD(mask, bits)
		return bits
	}
	low, high := build.YMM(), build.YMM()
	for i, v := range []reg.VecVirtual{low, high} {
		build.VPMINUW(values.Offset(32*i), floor, v)
		build.VPCMPEQW(floor, v, v)
	}
	build.VPACKSSWB(high, low, low)
	build.VPERMQ(operand.U8(0b11_01_10_00), low, low) // packing interleaves the 128-bit halves
	build.VPMOVMSKB(low, bits)
	return bits
}
