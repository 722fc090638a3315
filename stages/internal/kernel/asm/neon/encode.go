package main

import (
	"fmt"
	"strings"
)

// opcode is a vector instruction that Go's assembler lacks, and that is therefore written as a number.
// The numbers are A64's encodings; `llvm-mc -triple=aarch64 --disassemble` reads them back.
type opcode struct {
	name string
	bits uint32 // with all registers 0, for a whole vector of float32 or, where that does not apply, of uint16
}

var (
	fabs = opcode{"fabs", 0x4ea0f800}
	fadd = opcode{"fadd", 0x4e20d400}
	fmax = opcode{"fmax", 0x4e20f400}
	fmin = opcode{"fmin", 0x4ea0f400}
	fmul = opcode{"fmul", 0x6e20dc00}
	fsub = opcode{"fsub", 0x4ea0d400}
	cmhs = opcode{"cmhs", 0x6e603c00} // all ones where a ≥ b, unsigned

	fmaxv = opcode{"fmaxv", 0x6e30f800} // the largest lane, into the lowest
	umaxv = opcode{"umaxv", 0x6e70a800}

	fdiv  = opcode{"fdiv", 0x6e20fc00}
	fsqrt = opcode{"fsqrt", 0x6ea1f800}
	fcmge = opcode{"fcmge", 0x6e20e400} // all ones where a ≥ b

	fcvtl  = opcode{"fcvtl", 0x0e217800}  // widens the lower half to doubles
	fcvtl2 = opcode{"fcvtl2", 0x4e217800} // and the upper half
	fcvtn  = opcode{"fcvtn", 0x0e216800}  // rounds doubles into the lower half
	fcvtn2 = opcode{"fcvtn2", 0x4e216800} // and into the upper half

	faddp      = opcode{"faddp", 0x6e20d400}  // adds neighbouring lanes
	fcmgt      = opcode{"fcmgt", 0x6ea0e400}  // all ones where a > b
	fcvtzu     = opcode{"fcvtzu", 0x6ea1b800} // rounds down to unsigned integers
	ucvtf      = opcode{"ucvtf", 0x6e21d800}  // turns unsigned integers into floats
	addvHalves = opcode{"addv", 0x4e71b800}   // the sum of the lanes, into the lowest

	mls = opcode{"mls", 0x6ea09400} // takes a·b from the destination, for integers of 32 bits

	fmlaLane = opcode{"fmla", 0x4f801000}
)

// encoded writes dst = op(a), or dst = a op b.
func (f *function) encoded(op opcode, s shape, dst vector, sources ...vector) {
	f.word(op, s, append([]vector{dst}, sources...), "")
}

// multiplyAdd writes sum += a·b[lane], rounded once.
func (f *function) multiplyAdd(s shape, sum, a, b vector, lane int) {
	const high, low = 11, 21 // the bits that hold the lane
	op := fmlaLane
	if s == double {
		op.bits |= uint32(lane) << high
	} else {
		op.bits |= uint32(lane/2)<<high | uint32(lane%2)<<low
	}
	f.word(op, s, []vector{sum, a, b}, fmt.Sprintf("[%d]", lane))
}

// word writes an instruction's number, and a comment in Arm's order, where the destination is first.
func (f *function) word(op opcode, s shape, registers []vector, lane string) {
	const doubleBit = 1 << 22
	fields := [...]int{0, 5, 16}
	bits := op.bits
	if s == double {
		bits |= doubleBit
	}
	names := make([]string, len(registers))
	for i, v := range registers {
		bits |= uint32(v) << fields[i]
		names[i] = fmt.Sprintf("v%d", int(v))
	}
	f.emit("WORD", fmt.Sprintf("$%#x // %s.%s %s%s", bits, op.name, s, strings.Join(names, ", "), lane))
}
