package main

// wideCounter writes countWideFlagsNEON.
//
// A vector holds a row's pair of words. Full adders turn 15 rows into four vectors, which hold the ones, twos, fours
// and eights of every flag's count, and those are regrouped into nibbles. The last few rows of a run are added to the
// nibbles one by one.
type wideCounter struct {
	*function
	word, next, rowBytes, row scalar

	counts  []vector // counts[l] is for bit l of each byte
	nibbles []vector // nibbles[l] is for bits l and l+4
	spare   []vector // those that no value is using

	evenBits, evenPairs, lowNibbles, lowBits vector
}

func countWideFlags() *function {
	const chunk = 15
	f := &function{name: "countWideFlagsNEON"}
	dst := []scalar{f.argument("first"), f.argument("second")}
	words, wordsEnd, rowBytes := f.argument("words"), f.argument("usedBytes"), f.argument("rowBytes")
	order, runs, runCount := f.argument("order"), f.argument("runs"), f.argument("count")
	c := wideCounter{function: f, word: f.scalar(), next: f.scalar(), rowBytes: rowBytes, row: f.scalar()}
	start, length, left := f.scalar(), f.scalar(), f.scalar()
	c.counts, c.nibbles, c.spare = f.vectors(8), f.vectors(4), f.vectors(8)
	none := f.vectors(8)
	c.evenBits, c.evenPairs = f.repeated(0x55555555), f.repeated(0x33333333)
	c.lowNibbles, c.lowBits = f.repeated(0x0f0f0f0f), f.repeated(0x11111111)
	f.emit("ADD", words, wordsEnd)

	// A tally takes one half of each of the eight vectors.
	store := func(counts []vector) {
		tally := c.nibbles
		for word, zip := range []string{"VZIP1", "VZIP2"} {
			for i, v := range tally {
				f.lanes(zip, double, v, counts[2*i], counts[2*i+1])
			}
			f.store(dst[word], tally...)
		}
	}

	f.label("run")
	f.emit("LDPW.P", runs.at(8), pair(start, length))
	for _, v := range none {
		f.emit("VDUP", length, v.as(bytes))
	}
	f.emit("MOVD", words, c.word)

	f.label("pair")
	f.zero(c.counts...)
	f.emit("ADD", start.shifted(2), order, c.next)
	f.emit("SUBS", chunk, length, left)
	f.emit("BLT", "rest")

	f.label("chunk")
	c.sumChunk()
	c.addNibbles()
	f.emit("SUBS", chunk, left)
	f.emit("BGE", "chunk")

	f.label("rest")
	f.emit("ADDS", chunk, left)
	f.emit("BEQ", "store")
	f.zero(c.nibbles...)
	f.label("row")
	c.addRow()
	f.repeat("row", left)
	c.addNibbles()

	f.label("store")
	store(c.counts)
	for l, count := range c.counts {
		f.lanes("VSUB", bytes, none[l], none[l], count)
	}
	f.emit("ADD", vectorBytes, c.word)
	f.emit("CMP", wordsEnd, c.word)
	f.emit("BLO", "pair")

	store(none)
	f.repeat("run", runCount)
	f.emit("RET")
	return f
}

func (c *wideCounter) loadRow(into vector) {
	c.emit("MOVWU.P", c.next.at(4), c.row)
	c.emit("MADD", c.rowBytes, c.word, c.row, c.row) // row = word + row·rowBytes
	c.emit("FMOVQ", c.row.at(0), into)
}

// sumChunk fills the nibbles with the counts of the next 15 rows.
func (c *wideCounter) sumChunk() {
	digits, t := c.nibbles, c.spare[0]
	started := make([]bool, len(digits))
	// carry makes a vector of the weight 2^digit. It leaves the remainder in the lower digits.
	var carry func(into vector, digit int)
	carry = func(into vector, digit int) {
		if digit == 0 {
			c.loadRow(into)
			return
		}
		sum, other := digits[digit-1], c.spare[digit]
		if !started[digit-1] {
			started[digit-1] = true
			carry(sum, digit-1)
		}
		carry(into, digit-1)
		carry(other, digit-1)
		c.lanes("VEOR", bytes, t, into, sum)
		c.lanes("VEOR", bytes, sum, t, other)
		c.lanes("VBIT", bytes, into, other, t) // where the first two differ, the third decides the carry
	}
	carry(digits[3], 3)

	c.swapBits(digits[0], digits[1], 1, c.evenBits)
	c.swapBits(digits[2], digits[3], 1, c.evenBits)
	c.swapBits(digits[0], digits[2], 2, c.evenPairs)
	c.swapBits(digits[1], digits[3], 2, c.evenPairs)
}

// swapBits exchanges the bits of b that the mask has with those of a that are shift places higher.
func (c *wideCounter) swapBits(a, b vector, shift int, mask vector) {
	down, up := c.spare[0], c.spare[1]
	c.emit("VUSHR", shift, a.as(bytes), down.as(bytes))
	c.emit("VSHL", shift, b.as(bytes), up.as(bytes))
	c.lanes("VBIT", bytes, b, down, mask)
	c.lanes("VBIF", bytes, a, up, mask)
}

func (c *wideCounter) addRow() {
	flags, t := c.spare[0], c.spare[1]
	c.loadRow(flags)
	for l, sum := range c.nibbles {
		if l > 0 {
			c.emit("VUSHR", 1, flags.as(bytes), flags.as(bytes))
		}
		c.lanes("VAND", bytes, t, flags, c.lowBits)
		c.lanes("VADD", bytes, sum, sum, t)
	}
}

func (c *wideCounter) addNibbles() {
	for l, both := range c.nibbles {
		c.emit("VUSRA", 4, both.as(bytes), c.counts[l+4].as(bytes))
		c.lanes("VAND", bytes, both, both, c.lowNibbles)
		c.lanes("VADD", bytes, c.counts[l], c.counts[l], both)
	}
}
