package main

// groupVectors hold kernel.overlapGroup doubles.
const groupVectors = 4

func overlap() *function {
	f := &function{name: "overlapNEON"}
	scaleBits, x, y, groups := f.argument("scale"), f.argument("x"), f.argument("y"), f.argument("groups")
	sums, xs, ys := f.vectors(groupVectors), f.vectors(groupVectors), f.vectors(groupVectors)
	scale := f.vector()
	f.emit("VDUP", scaleBits, scale.as(double))
	f.zero(sums...)

	f.label("group")
	f.load(x, xs...)
	f.load(y, ys...)
	for v, sum := range sums {
		f.encoded(fmul, double, xs[v], xs[v], scale)
		f.encoded(fmin, double, xs[v], xs[v], ys[v])
		f.encoded(fadd, double, sum, sum, xs[v])
	}
	f.repeat("group", groups)

	total, upper := sums[0], xs[0]
	for _, sum := range sums[1:] {
		f.encoded(fadd, double, total, total, sum)
	}
	f.emit("VDUP", total.lane(double, 1), upper.as(double))
	f.emit("FADDD", upper, total)
	f.emit("FMOVD", total, f.result(8))
	f.emit("RET")
	return f
}

func poolSquares() *function {
	f := &function{name: "poolSquaresNEON"}
	dst, upper, width, rowPairs := f.argument("dst"), f.argument("image"), f.argument("width"), f.argument("rowPairs")
	lower, squares := f.scalar(), f.scalar()
	pool, below, total := f.vector(), f.vector(), f.vector()
	keep := func() {
		f.emit("FMOVD.P", pool, dst.at(8))
		f.emit("FADDD", pool, total)
	}
	f.zero(total)

	f.label("rows")
	f.emit("ADD", width.shifted(3), upper, lower)
	f.emit("LSR", 1, width, squares)

	f.label("square")
	f.load(upper, pool)
	f.load(lower, below)
	f.encoded(fadd, double, pool, pool, below)
	f.encoded(faddp, double, pool, pool, pool)
	keep()
	f.repeat("square", squares)

	f.emit("TBZ", 0, width, "even")
	f.emit("FMOVD", upper.at(0), pool)
	f.emit("FMOVD.P", lower.at(8), below)
	f.emit("FADDD", below, pool)
	keep()

	f.label("even")
	f.emit("MOVD", lower, upper)
	f.repeat("rows", rowPairs)
	f.emit("FMOVD", total, f.result(8))
	f.emit("RET")
	return f
}

// addScaled rounds once, as Go's compiler does on arm64.
func addScaled() *function {
	f := &function{name: "addScaledNEON"}
	dst, scaleBits, x, groups := f.argument("dst"), f.argument("scale"), f.argument("x"), f.argument("groups")
	sums, xs, scale := f.vectors(groupVectors), f.vectors(groupVectors), f.vector()
	f.emit("VDUP", scaleBits, scale.as(double))

	f.label("group")
	f.load(x, xs...)
	f.emit("VLD1", dst.at(0), list(bytes, sums...))
	for v, sum := range sums {
		f.lanes("VFMLA", double, sum, xs[v], scale)
	}
	f.store(dst, sums...)
	f.repeat("group", groups)
	f.emit("RET")
	return f
}
