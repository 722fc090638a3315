package main

// number is a vector of complex numbers.
type number struct{ re, im vector }

func (f *function) number() number { return number{f.vector(), f.vector()} }

// sumAndDifference returns a+b and a−b. The second takes the register of a.
func (f *function) sumAndDifference(a, b vector) (sum, difference vector) {
	sum = f.vector()
	f.encoded(fadd, single, sum, a, b)
	f.encoded(fsub, single, a, a, b)
	return sum, a
}

func (f *function) plusAndMinus(a, b number) (sum, difference number) {
	sum.re, difference.re = f.sumAndDifference(a.re, b.re)
	sum.im, difference.im = f.sumAndDifference(a.im, b.im)
	return sum, difference
}

func (f *function) times(a, factor number) number {
	re := f.vector()
	f.encoded(fmul, single, re, a.re, factor.re)
	f.lanes("VFMLS", single, re, a.im, factor.im)
	f.encoded(fmul, single, a.im, a.im, factor.re)
	f.lanes("VFMLA", single, a.im, a.re, factor.im)
	return number{re, a.im}
}

func transform() *function {
	f := &function{name: "transformAssembly"}
	allRe, allIm, rowBytes := f.argument("re"), f.argument("im"), f.argument("rowBytes")
	butterfly, count := f.argument("butterflies"), f.argument("count")
	first, gap, left := f.scalar(), f.scalar(), f.scalar()

	f.label("butterfly")
	f.emit("LDP.P", butterfly.at(16), pair(first, gap))
	var factors [3]number
	for m := range factors {
		factors[m] = number{f.nextFloat(butterfly), f.nextFloat(butterfly)}
	}
	var re, im [4]scalar
	for row := range re {
		re[row], im[row] = f.scalar(), f.scalar()
		f.emit("MADD", rowBytes, allRe, first, re[row]) // allRe + first·rowBytes
		f.emit("MADD", rowBytes, allIm, first, im[row])
		f.emit("ADD", gap, first)
	}
	f.emit("MOVD", rowBytes, left)
	load := func(row int) number {
		z := f.number()
		f.emit("FMOVQ", re[row].at(0), z.re)
		f.emit("FMOVQ", im[row].at(0), z.im)
		return z
	}
	store := func(a, b vector, sumTo, differenceTo scalar) {
		sum, difference := f.sumAndDifference(a, b)
		f.store(sumTo, sum)
		f.store(differenceTo, difference)
	}

	f.label("columns")
	oddSum, oddDifference := f.plusAndMinus(f.times(load(1), factors[0]), f.times(load(3), factors[2]))
	evenSum, evenDifference := f.plusAndMinus(load(0), f.times(load(2), factors[1]))
	store(evenSum.re, oddSum.re, re[0], re[2])
	store(evenSum.im, oddSum.im, im[0], im[2])
	store(evenDifference.re, oddDifference.im, re[1], re[3])
	store(evenDifference.im, oddDifference.re, im[3], im[1])
	f.emit("SUBS", vectorBytes, left)
	f.emit("BNE", "columns")

	f.repeat("butterfly", count)
	f.emit("RET")
	return f
}

func filterRows(parity string, join opcode) *function {
	const filters, runBytes = 4, 4 * 48 // kernel.RowFilters, and kernel.RowRun floats
	const vectors = 6                   // for half a run
	f := &function{name: "filter" + parity + "RowsAssembly"}
	dst, src, starts, rows := f.argument("dst"), f.argument("src"), f.argument("starts"), f.argument("rows")
	weightsAt, reach, taps := f.argument("weights"), f.argument("reach"), f.argument("taps")
	var sums [filters][]vector
	for i := range sums {
		sums[i] = f.vectors(vectors)
	}
	weights, lefts, rights := f.vector(), f.vectors(vectors/2), f.vectors(vectors/2)
	skip, left, right, count, to := f.scalar(), f.scalar(), f.scalar(), f.scalar(), f.scalar()
	f.emit("MOVD", runBytes, skip) // from the end of one filter's half run to the start of the next one's
	f.emit("MUL", rows, skip)
	f.emit("SUB", vectors*vectorBytes, skip)

	f.label("row")
	for _, run := range sums {
		f.zero(run...)
	}
	f.emit("MOVD.P", starts.at(8), left)
	f.emit("ADD", left.shifted(2), src, left)
	f.emit("ADD", reach.shifted(3), left, right)
	f.emit("MOVD", taps, count)

	f.label("tap")
	f.load(weightsAt, weights)
	for half := range 2 {
		f.load(left, lefts...)
		f.load(right, rights...)
		for v, both := range rights {
			f.encoded(join, single, both, both, lefts[v])
		}
		for v, both := range rights {
			for i, run := range sums {
				f.multiplyAdd(single, run[half*len(rights)+v], both, weights, i)
			}
		}
	}
	f.emit("SUB", vectors*vectorBytes-4, left)
	f.emit("SUB", vectors*vectorBytes+4, right)
	f.repeat("tap", count)

	f.emit("MOVD", dst, to)
	for _, run := range sums {
		f.store(to, run...)
		f.emit("ADD", skip, to)
	}
	f.emit("ADD", runBytes, dst)
	f.repeat("row", rows)
	f.emit("RET")
	return f
}
