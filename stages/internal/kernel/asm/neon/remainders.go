package main

func remainders() *function {
	const lanes = 4 // in a vector; kernel.remaindersLanes is two of them
	f := &function{name: "remaindersVector"}
	numbers, firstDivisor, groups := f.argument("numbers"), f.argument("firstDivisor"), f.argument("groups")
	ramp, step := f.constant(1<<32, 3<<32|2), f.repeated(lanes) // the ramp is 0, 1, 2, 3
	divisors := f.vector()
	f.emit("VDUP", firstDivisor, divisors.as(single))
	f.lanes("VSUB", single, divisors, divisors, ramp)
	results := f.scalar()
	f.emit("MOVD", numbers, results)

	// widen turns the lower and the upper half of v into doubles.
	widen := func(v vector) (low, high vector) {
		low, high = f.vector(), f.vector()
		f.emit("VUXTL", v.as(twoSingles), low.as(double))
		f.emit("VUXTL2", v.as(single), high.as(double))
		f.encoded(ucvtf, double, low, low)
		f.encoded(ucvtf, double, high, high)
		return low, high
	}

	f.label("group")
	values := f.vectors(2)
	f.load(numbers, values...)
	for _, v := range values {
		low, high := widen(v)
		lowDivisors, highDivisors := widen(divisors)
		f.encoded(fdiv, double, low, low, lowDivisors)
		f.encoded(fdiv, double, high, high, highDivisors)
		f.encoded(fcvtzu, double, low, low)
		f.encoded(fcvtzu, double, high, high)
		quotients := f.vector()
		f.lanes("VUZP1", single, quotients, low, high)
		f.encoded(mls, single, v, quotients, divisors)
		f.lanes("VSUB", single, divisors, divisors, step)
	}
	f.store(results, values...)
	f.repeat("group", groups)
	f.emit("RET")
	return f
}
