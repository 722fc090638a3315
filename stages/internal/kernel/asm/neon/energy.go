package main

// energyVectors hold half of kernel.energyLanes floats.
const energyVectors = 2

// loaded returns the next values of an array, in new registers.
func (f *function) loaded(array scalar) []vector {
	values := f.vectors(energyVectors)
	f.load(array, values...)
	return values
}

// nextFloat returns a new vector that is filled with the float at a pointer, and moves the pointer past it.
func (f *function) nextFloat(pointer scalar) vector {
	v := f.vector()
	f.emit("VLD1R.P", pointer.at(4), list(single, v))
	return v
}

// endGroup goes back to the label "group" until n values are done, and then returns.
func (f *function) endGroup(n scalar) *function {
	f.emit("SUBS", 4*energyVectors, n)
	f.emit("BNE", "group")
	f.emit("RET")
	return f
}

func energies() *function {
	f := &function{name: "energiesAssembly"}
	plus, minus := f.argument("plus"), f.argument("minus")
	parts := []scalar{f.argument("pRe"), f.argument("pIm"), f.argument("qRe"), f.argument("qIm")}
	n := f.argument("n")

	f.label("group")
	pRe, pIm, qRe, qIm := f.loaded(parts[0]), f.loaded(parts[1]), f.loaded(parts[2]), f.loaded(parts[3])
	squaredSize := func(joinRe, joinIm opcode, to scalar) {
		re, im := f.vectors(energyVectors), f.vectors(energyVectors)
		for v := range re {
			f.encoded(joinRe, single, re[v], pRe[v], qIm[v])
			f.encoded(joinIm, single, im[v], pIm[v], qRe[v])
			f.encoded(fmul, single, re[v], re[v], re[v])
			f.lanes("VFMLA", single, re[v], im[v], im[v])
		}
		f.store(to, re...)
	}
	squaredSize(fadd, fsub, minus)
	squaredSize(fsub, fadd, plus)
	return f.endGroup(n)
}

func tanhBelow() *function {
	const seriesTerms = 7 // of kernel.expSeries
	f := &function{name: "tanhBelowAssembly"}
	dst, src, factorsAt, n := f.argument("dst"), f.argument("src"), f.argument("factors"), f.argument("n")
	numerator := f.nextFloat(f.argument("numerator"))
	seriesAt := f.argument("series")
	var series [seriesTerms]vector
	for i := range series {
		series[i] = f.nextFloat(seriesAt)
	}
	one := series[seriesTerms-1]

	f.label("group")
	values, factors := f.loaded(src), f.loaded(factorsAt)
	for v, x := range values {
		// plusProduct returns a new register with c + a·b.
		plusProduct := func(c, a, b vector) vector {
			sum := f.vector()
			f.emit("VMOV", c.as(bytes), sum.as(bytes))
			f.lanes("VFMLA", single, sum, a, b)
			return sum
		}
		f.encoded(fmul, single, x, x, factors[v])
		power := series[0]
		for _, coefficient := range series[1:] {
			power = plusProduct(coefficient, power, x)
		}
		f.encoded(fmul, single, power, power, power)
		f.encoded(fmul, single, power, power, power)
		f.encoded(fdiv, single, x, numerator, plusProduct(one, power, power))
	}
	f.store(dst, values...)
	return f.endGroup(n)
}

func rootBelow() *function {
	f := &function{name: "rootBelowAssembly"}
	dst, src, factorsAt, n := f.argument("dst"), f.argument("src"), f.argument("factors"), f.argument("n")
	ceiling := f.nextFloat(f.argument("ceiling"))

	f.label("group")
	values, factors := f.loaded(src), f.loaded(factorsAt)
	for v, x := range values {
		f.encoded(fmul, single, x, x, factors[v])
		f.encoded(fsqrt, single, x, x)
		f.encoded(fmin, single, x, x, ceiling)
		f.encoded(fsub, single, x, x, ceiling)
	}
	f.store(dst, values...)
	return f.endGroup(n)
}
