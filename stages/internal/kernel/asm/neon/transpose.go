package main

// transposeSquare interleaves pieces that are twice as long at each step, until a piece is a whole column.
func transposeSquare() *function {
	f := &function{name: "transposeSquareVector"}
	dst, dstStride := f.argument("dst"), f.argument("dstStride")
	src, srcStride := f.argument("src"), f.argument("srcStride")
	interleave := func(s shape, a, b vector) (low, high vector) {
		low, high = f.vector(), f.vector()
		f.lanes("VZIP1", s, low, a, b)
		f.lanes("VZIP2", s, high, a, b)
		return low, high
	}

	rows := f.vectors(8)
	for _, row := range rows {
		f.emit("FMOVD", src.at(0), row)
		f.emit("ADD", srcStride, src)
	}
	twoRows := f.vectors(4)
	for i, two := range twoRows {
		f.lanes("VZIP1", bytes, two, rows[2*i], rows[2*i+1])
	}
	upperLeft, upperRight := interleave(halves, twoRows[0], twoRows[1])
	lowerLeft, lowerRight := interleave(halves, twoRows[2], twoRows[3])
	var twoColumns [4]vector
	twoColumns[0], twoColumns[1] = interleave(single, upperLeft, lowerLeft)
	twoColumns[2], twoColumns[3] = interleave(single, upperRight, lowerRight)
	for _, two := range twoColumns {
		for column := range 2 {
			f.emit("VST1.P", two.lane(double, column), dst.plus(dstStride))
		}
	}
	f.emit("RET")
	return f
}
