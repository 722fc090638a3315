package main

import "fmt"

// A tile is six rows by one panel of four vectors. That leaves four registers for b, and four for entries of a.
const (
	tileRows     = 6
	panelVectors = 4
)

func product(s shape) *function {
	f, loadEntry := &function{name: "product32NEON"}, "FMOVS"
	if s == double {
		f, loadEntry = &function{name: "product64NEON"}, "FMOVD"
	}
	mode, c, cRow := f.argument("mode"), f.argument("c"), f.argument("cRow")
	a, aRow, aStep := f.argument("a"), f.argument("aRow"), f.argument("aStep")
	b, bStep, bNext := f.argument("b"), f.argument("bStep"), f.argument("bNext")
	rows, panels, depth := f.argument("rows"), f.argument("panels"), f.argument("depth")

	aRows := []scalar{a}
	var sums [tileRows][]vector
	for r := range sums {
		sums[r] = f.vectors(panelVectors)
		if r > 0 {
			aRows = append(aRows, f.scalar())
			f.emit("ADD", aRow, aRows[r-1], aRows[r])
		}
	}
	right, entries := f.vectors(panelVectors), f.vectors(4)
	aOffset, pointer, left := f.scalar(), f.scalar(), f.scalar()

	// combine writes sums = c op sums.
	combine := func(op opcode, sums [][]vector) {
		f.emit("MOVD", c, pointer)
		for _, row := range sums {
			f.emit("VLD1.P", pointer.plus(cRow), list(s, right...))
			for v, sum := range row {
				f.encoded(op, s, sum, right[v], sum)
			}
		}
	}

	for height := 1; height < tileRows; height++ {
		f.emit("CMP", height, rows)
		f.emit("BEQ", fmt.Sprint("tile", height))
	}
	for height := tileRows; height > 0; height-- {
		label := func(name string) string { return fmt.Sprint(name, height) }
		sums := sums[:height]
		f.label(label("tile"))
		for _, row := range sums {
			f.zero(row...)
		}
		f.emit("MOVD", 0, aOffset)
		f.emit("MOVD", b, pointer)
		f.emit("MOVD", depth, left)

		f.label(label("step"))
		f.emit("VLD1.P", pointer.plus(bStep), list(s, right...))
		// Entries are loaded ahead of their use, for cores that keep to the order of instructions.
		for r := range min(height, len(entries)) {
			f.emit(loadEntry, aRows[r].plus(aOffset), entries[r])
		}
		for r, row := range sums {
			entry := entries[r%len(entries)]
			for v, sum := range row {
				f.multiplyAdd(s, sum, right[v], entry, 0)
			}
			if later := r + len(entries); later < height {
				f.emit(loadEntry, aRows[later].plus(aOffset), entry)
			}
		}
		f.emit("ADD", aStep, aOffset)
		f.repeat(label("step"), left)

		f.emit("CMP", 1, mode) // Set, Add and Subtract are 0, 1 and 2
		f.emit("BLT", label("store"))
		f.emit("BEQ", label("add"))
		combine(fsub, sums)
		f.emit("B", label("store"))
		f.label(label("add"))
		combine(fadd, sums)

		f.label(label("store"))
		f.emit("MOVD", c, pointer)
		for _, row := range sums {
			f.emit("VST1.P", list(s, row...), pointer.plus(cRow))
		}
		f.emit("ADD", panelVectors*vectorBytes, c)
		f.emit("ADD", bNext, b)
		f.repeat(label("tile"), panels)
		f.emit("RET")
	}
	return f
}
