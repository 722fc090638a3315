package main

// filterPairs takes kernel.PairRun places at a time. The last block overlaps the one before.
func filterPairs(parity string, combine opcode) *function {
	const filters, blockVectors, blockPlaces = 4, 6, 12
	f := &function{name: "filter" + parity + "PairsNEON"}
	dst, n, src := f.argument("dst"), f.argument("n"), f.argument("src")
	pairs, pairCount := f.argument("pairs"), f.argument("pairCount")
	var sums [filters][]vector
	for i := range sums {
		sums[i] = f.vectors(blockVectors)
	}
	weights, lefts, rights := f.vectors(filters/2), f.vectors(blockVectors/2), f.vectors(blockVectors/2)
	place, lastPlace, from := f.scalar(), f.scalar(), f.scalar()
	next, count, left, right, to := f.scalar(), f.scalar(), f.scalar(), f.scalar(), f.scalar()
	f.emit("MOVD", 0, place)
	f.emit("SUB", blockPlaces, n, lastPlace)

	f.label("block")
	f.emit("CMP", lastPlace, place)
	f.emit("CSEL", "LT", place, lastPlace, place)
	f.emit("ADD", place.shifted(3), src, from)
	for _, row := range sums {
		f.zero(row...)
	}
	f.emit("MOVD", pairs, next)
	f.emit("MOVD", pairCount, count)

	f.label("pair")
	f.emit("LDP.P", next.at(16), pair(left, right))
	f.load(next, weights...)
	f.emit("ADD", left.shifted(3), from, left)
	f.emit("ADD", right.shifted(3), from, right)
	for half := range 2 {
		f.load(left, lefts...)
		f.load(right, rights...)
		for v, both := range lefts {
			f.encoded(combine, double, both, both, rights[v])
		}
		for v, both := range lefts {
			for i, row := range sums {
				f.multiplyAdd(double, row[half*len(lefts)+v], both, weights[i/2], i%2)
			}
		}
	}
	f.repeat("pair", count)

	f.emit("ADD", place.shifted(3), dst, from)
	for _, row := range sums {
		f.emit("MOVD", from, to)
		f.store(to, row...)
		f.emit("ADD", n.shifted(3), from)
	}
	f.emit("ADD", blockPlaces, place)
	f.emit("CMP", n, place)
	f.emit("BLT", "block")
	f.emit("RET")
	return f
}
