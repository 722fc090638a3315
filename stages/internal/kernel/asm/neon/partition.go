package main

// partition reorders four items at a time, by the kernel.deal that their marks pick, and stores them at both ends.
func partition() *function {
	const dealShift = 5 // a kernel.deal has 32 bytes
	f := &function{name: "partitionNEON"}
	front, back, items := f.argument("front"), f.argument("back"), f.argument("items")
	marks, words, deals := f.argument("marks"), f.argument("words"), f.argument("deals")
	bits, deal, toFront, toBack, start := f.scalar(), f.scalar(), f.scalar(), f.scalar(), f.scalar()
	fours, order := f.vectors(16), f.vector()
	f.emit("MOVD", front, start)

	f.label("word")
	f.emit("MOVD.P", marks.at(8), bits)
	f.load(items, fours...)
	for i, four := range fours {
		f.emit("UBFX", 4*i, bits, 4, deal)
		f.emit("ADD", deal.shifted(dealShift), deals, deal)
		f.emit("FMOVQ", deal.at(0), order)
		f.emit("LDP", deal.at(vectorBytes), pair(toFront, toBack))
		f.emit("VTBL", order.as(bytes), list(bytes, four), four.as(bytes))
		f.emit("VST1.P", list(bytes, four), front.plus(toFront))
		f.emit("VST1.P", list(bytes, four), back.plus(toBack))
	}
	f.repeat("word", words)

	f.emit("SUB", start, front)
	f.emit("LSR", 2, front)
	f.emit("MOVD", front, f.result(8))
	f.emit("RET")
	return f
}
