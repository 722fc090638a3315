package main

const tallyVectors = 4

// countFlags has two ways to count. Byte b of a tally's 64-bit lane l counts bit l of a word's byte b, so a single row
// is put in both lanes of a vector and tested against those bits. A chunk of rows is quicker two at a time, counted in
// nibbles: shifted by l, bits l and l+4 of each byte fall on its two nibbles.
func countFlags() *function {
	const chunk, everyByte = 14, 0x0101010101010101 // a nibble counts to 15
	f := &function{name: "countFlagsNEON"}
	dst, words, rowBytes := f.argument("dst"), f.argument("words"), f.argument("rowBytes")
	order, runs, runCount := f.argument("order"), f.argument("runs"), f.argument("runCount")
	counts, none, nibbles := f.vectors(tallyVectors), f.vectors(tallyVectors), f.vectors(4)
	var laneBits, nibbleBits []vector
	for i := range tallyVectors {
		laneBits = append(laneBits, f.constant(everyByte<<(2*i), everyByte<<(2*i+1)))
		nibbleBits = append(nibbleBits, f.repeated(0x11111111<<i))
	}
	lowNibbles, flags, t := f.repeated(0x0f0f0f0f), f.vector(), f.vector()
	start, length, word, wordsEnd := f.scalar(), f.scalar(), f.scalar(), f.scalar()
	next, left, first, second := f.scalar(), f.scalar(), f.scalar(), f.scalar()
	locate := func(row scalar) { f.emit("MADD", rowBytes, word, row, row) } // row = word + row·rowBytes
	f.emit("ADD", rowBytes, words, wordsEnd)

	f.label("run")
	f.emit("LDPW.P", runs.at(8), pair(start, length))
	for _, v := range none {
		f.emit("VDUP", length, v.as(bytes))
	}
	f.emit("MOVD", words, word)

	f.label("word")
	f.zero(counts...)
	f.emit("ADD", start.shifted(2), order, next)
	f.emit("SUBS", chunk, length, left)
	f.emit("BLT", "rest")

	f.label("chunk")
	f.zero(nibbles...)
	for range chunk / 2 {
		f.emit("LDPW.P", next.at(8), pair(first, second))
		locate(first)
		locate(second)
		f.emit("FMOVD", first.at(0), flags)
		f.emit("VLD1", second.at(0), flags.lane(double, 1))
		for l, sum := range nibbles {
			f.lanes("VAND", bytes, t, flags, nibbleBits[l])
			if l == 0 {
				f.lanes("VADD", bytes, sum, sum, t)
			} else {
				f.emit("VUSRA", l, t.as(bytes), sum.as(bytes))
			}
		}
	}
	for i := range 2 {
		both := nibbles[2*i]
		f.lanes("VADDP", double, both, both, nibbles[2*i+1])
		f.emit("VUSRA", 4, both.as(bytes), counts[i+2].as(bytes))
		f.lanes("VAND", bytes, both, both, lowNibbles)
		f.lanes("VADD", bytes, counts[i], counts[i], both)
	}
	f.emit("SUBS", chunk, left)
	f.emit("BGE", "chunk")

	f.label("rest")
	f.emit("ADDS", chunk, left)
	f.emit("BEQ", "store")
	f.label("row")
	f.emit("MOVWU.P", next.at(4), first)
	locate(first)
	f.emit("VLD1R", first.at(0), list(double, flags))
	for i, count := range counts {
		f.lanes("VCMTST", bytes, t, flags, laneBits[i]) // -1 where the bit is set
		f.lanes("VSUB", bytes, count, count, t)
	}
	f.repeat("row", left)

	f.label("store")
	f.store(dst, counts...)
	for i, count := range counts {
		f.lanes("VSUB", bytes, none[i], none[i], count)
	}
	f.emit("ADD", 8, word)
	f.emit("CMP", wordsEnd, word)
	f.emit("BLO", "word")

	f.store(dst, none...)
	f.repeat("run", runCount)
	f.emit("RET")
	return f
}

// addTallies sums in 16 bits, and widens once more at the end.
func addTallies() *function {
	f := &function{name: "addTalliesNEON"}
	counts, tallies := f.argument("counts"), f.argument("tallies")
	count, step := f.argument("count"), f.argument("stepBytes")
	tally, sums, wide := f.vectors(tallyVectors), f.vectors(2*tallyVectors), f.vectors(2)
	f.zero(sums...)

	f.label("tally")
	f.emit("VLD1.P", tallies.plus(step), list(bytes, tally...))
	for i, v := range tally {
		f.emit("VUADDW", v.as("B8"), sums[2*i].as(halves), sums[2*i].as(halves))
		f.emit("VUADDW2", v.as(bytes), sums[2*i+1].as(halves), sums[2*i+1].as(halves))
	}
	f.repeat("tally", count)

	for _, sum := range sums {
		f.emit("VLD1", counts.at(0), list(bytes, wide...))
		f.emit("VUADDW", sum.as("H4"), wide[0].as(single), wide[0].as(single))
		f.emit("VUADDW2", sum.as(halves), wide[1].as(single), wide[1].as(single))
		f.store(counts, wide...)
	}
	f.emit("RET")
	return f
}

// addExponents looks each count up in six tables. It sums in bytes, and empties them before they can overflow.
func addExponents() *function {
	const primes, chunk = 6, 255 / 11 // 2 divides 15! eleven times
	const totalsBytes = 64            // of the even flags for one prime, or of the odd ones
	f := &function{name: "addExponentsNEON"}
	totals, tallies := f.argument("totals"), f.argument("tallies")
	count, source := f.argument("count"), f.argument("tables")
	tables, counts, even, odd := f.vectors(primes), f.vectors(2), f.vectors(2), f.vectors(2)
	var sums [primes][]vector
	for p := range sums {
		sums[p] = f.vectors(len(counts))
	}
	lowBytes, t, left := f.repeated(0x00ff00ff), f.vector(), f.scalar()
	f.load(source, tables...)

	f.label("chunk")
	f.emit("MOVD", chunk, left)
	f.emit("CMP", left, count)
	f.emit("CSEL", "LT", count, left, left)
	f.emit("SUB", left, count)
	for _, sum := range sums {
		f.zero(sum...)
	}

	f.label("tally")
	f.emit("FLDPQ.P", tallies.at(tallyVectors*vectorBytes), pair(counts[0], counts[1]))
	for p, table := range tables {
		for v, sum := range sums[p] {
			f.emit("VTBL", counts[v].as(bytes), list(bytes, table), t.as(bytes))
			f.lanes("VADD", bytes, sum, sum, t)
		}
	}
	f.repeat("tally", left)

	for p := range sums {
		evenAt, oddAt := totals.at(2*p*totalsBytes), totals.at((2*p+1)*totalsBytes)
		f.emit("FLDPQ", evenAt, pair(even[0], even[1]))
		f.emit("FLDPQ", oddAt, pair(odd[0], odd[1]))
		for v, sum := range sums[p] {
			f.emit("VUSRA", 8, sum.as(halves), odd[v].as(halves))
			f.lanes("VAND", bytes, sum, sum, lowBytes)
			f.lanes("VADD", halves, even[v], even[v], sum)
		}
		f.emit("FSTPQ", pair(even[0], even[1]), evenAt)
		f.emit("FSTPQ", pair(odd[0], odd[1]), oddAt)
	}
	f.emit("CBNZ", count, "chunk")
	f.emit("RET")
	return f
}
