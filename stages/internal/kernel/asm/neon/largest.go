package main

import (
	"fmt"
	"math"
)

// sumLargest takes dst in blocks, each the widest that what is left needs.
// Where a block would pass the end, its last vector overlaps the one before.
func sumLargest() *function {
	const widest = 12 // vectors in a block, each of which needs two registers
	f := &function{name: "sumLargestNEON"}
	dst, leftBytes, src := f.argument("dst"), f.argument("dstBytes"), f.argument("src")
	starts, weights, startCount := f.argument("starts"), f.argument("weights"), f.argument("startCount")
	shifts, shiftCount := f.argument("shifts"), f.argument("shiftCount")
	allSums, allLargest, loaded := f.vectors(widest), f.vectors(widest), f.vectors(2)
	weight, highest := f.vector(), f.repeated(math.Float32bits(float32(math.Inf(-1))))
	last, m, from, s, run := f.scalar(), f.scalar(), f.scalar(), f.scalar(), f.scalar()

	f.label("next")
	for width := widest; width > 0; width-- {
		f.emit("CMP", (width-1)*vectorBytes, leftBytes)
		f.emit("BGT", fmt.Sprint("block", width))
	}
	f.encoded(fmaxv, single, highest, highest)
	f.emit("FMOVS", highest, f.result(4))
	f.emit("RET")

	for width := widest; width > 0; width-- {
		label := func(name string) string { return fmt.Sprint(name, width) }
		sums, largest := allSums[:width], allLargest[:width]
		at := func(base scalar, v int) string {
			if v == width-1 {
				f.emit("ADD", last, base, run) // the assembler cannot add a register to the address of 128 bits
				return run.at(0)
			}
			return base.at(v * vectorBytes)
		}
		// takeShift loads the run at the next shift, two vectors at a time. All but the first are compared.
		takeShift := func(first bool) {
			f.emit("SUBS", 1, s)
			f.emit("MOVD", fmt.Sprintf("(%v)(%v)", shifts, s.shifted(3)), run)
			f.emit("ADD", run.shifted(2), from, run)
			for v := 0; v < width; {
				to := loaded
				if first {
					to = largest[v:]
				}
				if v+2 < width {
					to = to[:2]
					f.emit("FLDPQ", at(run, v), pair(to[0], to[1]))
				} else {
					to = to[:1]
					f.emit("FMOVQ", at(run, v), to[0])
				}
				for _, values := range to {
					if !first {
						f.encoded(fmax, single, largest[v], largest[v], values)
					}
					v++
				}
			}
		}

		f.label(label("block"))
		f.emit("MOVD", width*vectorBytes, last)
		f.emit("CMP", last, leftBytes)
		f.emit("CSEL", "LT", leftBytes, last, last)
		f.emit("SUB", vectorBytes, last)
		f.zero(sums...)
		f.emit("MOVD", 0, m)

		f.label(label("start"))
		f.emit("MOVD", fmt.Sprintf("(%v)(%v)", starts, m.shifted(3)), from)
		f.emit("ADD", from.shifted(2), src, from)
		f.emit("MOVD", shiftCount, s)
		takeShift(true)
		f.emit("BEQ", label("add"))
		f.label(label("shift"))
		takeShift(false)
		f.emit("BNE", label("shift"))

		f.label(label("add"))
		f.emit("ADD", m.shifted(2), weights, run)
		f.emit("VLD1R", run.at(0), list(single, weight))
		for v, sum := range sums {
			f.encoded(fmul, single, largest[v], largest[v], weight)
			f.encoded(fadd, single, sum, sum, largest[v])
		}
		f.emit("ADD", 1, m)
		f.emit("CMP", startCount, m)
		f.emit("BLT", label("start"))

		for v, sum := range sums {
			f.emit("FMOVQ", sum, at(dst, v))
			f.encoded(fmax, single, highest, highest, sum)
		}
		f.emit("ADD", width*vectorBytes, dst)
		f.emit("ADD", width*vectorBytes, src)
		f.emit("SUB", width*vectorBytes, leftBytes)
		f.emit("B", "next")
	}
	return f
}
