package main

import (
	"fmt"
	"log"
	"slices"
	"strings"
)

// function is an assembly function that is being written. It hands out each register once, so none is ever shared.
type function struct {
	name        string
	body        strings.Builder
	frameBytes  int // of its arguments and its result
	usedScalars int
	usedVectors int
}

func (f *function) String() string {
	return fmt.Sprintf("TEXT ·%s(SB), NOSPLIT, $0-%d\n%s", f.name, f.frameBytes, &f.body)
}

// emit writes an instruction in the syntax of Go's assembler, where the destination is last. An int is a constant.
func (f *function) emit(instruction string, operands ...any) {
	texts := make([]string, len(operands))
	for i, operand := range operands {
		texts[i] = fmt.Sprint(operand)
		if _, constant := operand.(int); constant {
			texts[i] = "$" + texts[i]
		}
	}
	fmt.Fprintf(&f.body, "\t%s\n", strings.TrimSpace(instruction+" "+strings.Join(texts, ", ")))
}

func (f *function) label(name string) { fmt.Fprintf(&f.body, "\n%s:\n", name) }

// repeat counts down, and goes back to the label until the count is 0.
func (f *function) repeat(label string, count scalar) {
	f.emit("SUBS", 1, count)
	f.emit("BNE", label)
}

// argument loads the next argument, which is a pointer or another value of 64 bits.
func (f *function) argument(name string) scalar {
	r := f.scalar()
	f.emit("MOVD", fmt.Sprintf("%s+%d(FP)", name, f.frameBytes), r)
	f.frameBytes += 8
	return r
}

// result returns the place of a result of that size. It follows all the arguments.
func (f *function) result(bytes int) string {
	place := fmt.Sprintf("ret+%d(FP)", f.frameBytes)
	f.frameBytes += bytes
	return place
}

// scalar is a general register.
type scalar int

func (f *function) scalar() scalar {
	const platform, last = 18, 25 // the system keeps R18, and Go those above R25
	if f.usedScalars == platform {
		f.usedScalars++
	}
	if f.usedScalars > last {
		log.Fatalf("%s needs too many general registers", f.name)
	}
	f.usedScalars++
	return scalar(f.usedScalars - 1)
}

func (r scalar) String() string { return fmt.Sprintf("R%d", int(r)) }

// at addresses memory. With an instruction that ends in .P, it addresses r itself and then adds the offset to r.
func (r scalar) at(offset int) string {
	if offset == 0 {
		return fmt.Sprintf("(%v)", r)
	}
	return fmt.Sprintf("%d(%v)", offset, r)
}

// plus is like at, with the offset in a register.
func (r scalar) plus(offset scalar) string { return fmt.Sprintf("(%v)(%v)", r, offset) }

// shifted is the operand r·2^bits.
func (r scalar) shifted(bits int) string { return fmt.Sprintf("%v<<%d", r, bits) }

func pair(a, b any) string { return fmt.Sprintf("(%v, %v)", a, b) }

// vector is a register of 128 bits.
type vector int

const vectorBytes = 16

// shape is how an instruction divides a vector into lanes.
type shape string

const (
	bytes  shape = "B16"
	halves shape = "H8"
	single shape = "S4"
	double shape = "D2"

	twoSingles shape = "S2" // the lower half alone
)

// vectors returns n registers in a row, as loads and stores of several need them.
func (f *function) vectors(n int) []vector {
	registers := make([]vector, n)
	for i := range registers {
		registers[i] = vector(f.usedVectors + i)
	}
	f.usedVectors += n
	if f.usedVectors > 32 {
		log.Fatalf("%s needs too many vector registers", f.name)
	}
	return registers
}

func (f *function) vector() vector { return f.vectors(1)[0] }

// String names the register for instructions that take one float, or all 128 bits.
func (v vector) String() string { return fmt.Sprintf("F%d", int(v)) }

func (v vector) as(s shape) string { return fmt.Sprintf("V%d.%s", int(v), s) }

func (v vector) lane(s shape, i int) string { return fmt.Sprintf("V%d.%c[%d]", int(v), s[0], i) }

// list is the operand of a load or a store of up to four registers.
func list(s shape, registers ...vector) string {
	names := make([]string, len(registers))
	for i, v := range registers {
		names[i] = v.as(s)
	}
	return "[" + strings.Join(names, ", ") + "]"
}

// lanes writes dst = a op b, for an instruction that the assembler knows.
func (f *function) lanes(instruction string, s shape, dst, a, b vector) {
	f.emit(instruction, b.as(s), a.as(s), dst.as(s))
}

func (f *function) zero(registers ...vector) {
	for _, v := range registers {
		f.emit("VMOVI", 0, v.as(bytes))
	}
}

// constant returns a new vector with these two halves.
func (f *function) constant(low, high uint64) vector {
	v := f.vector()
	f.emit("VMOVQ", fmt.Sprintf("$%#x", low), fmt.Sprintf("$%#x", high), fmt.Sprintf("V%d", int(v)))
	return v
}

// repeated returns a new vector with the pattern in every 32 bits.
func (f *function) repeated(pattern uint32) vector {
	both := uint64(pattern)<<32 | uint64(pattern)
	return f.constant(both, both)
}

// load fills registers from memory, and moves the pointer past what it read.
func (f *function) load(from scalar, registers ...vector) { f.transfer(true, from, registers) }

// store writes registers to memory, and moves the pointer past what it wrote.
func (f *function) store(to scalar, registers ...vector) { f.transfer(false, to, registers) }

func (f *function) transfer(load bool, pointer scalar, registers []vector) {
	for group := range slices.Chunk(registers, 4) {
		memory := pointer.at(len(group) * vectorBytes)
		if load {
			f.emit("VLD1.P", memory, list(bytes, group...))
		} else {
			f.emit("VST1.P", list(bytes, group...), memory)
		}
	}
}
