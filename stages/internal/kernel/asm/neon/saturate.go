package main

// nextDouble returns a new vector that is filled with the float64 at a pointer, and moves the pointer past it.
func (f *function) nextDouble(pointer scalar) vector {
	v := f.vector()
	f.emit("VLD1R.P", pointer.at(8), list(double, v))
	return v
}

// saturator writes what the two kernels of saturate.go have in common.
type saturator struct {
	*function
	dst, src, factors, n  scalar
	noise, least, ceiling vector
}

func newSaturator(name string) saturator {
	f := &function{name: name}
	s := saturator{function: f}
	s.dst, s.src, s.factors, s.n = f.argument("dst"), f.argument("src"), f.argument("factors"), f.argument("n")
	fields := f.argument("saturation")
	s.noise, s.least, s.ceiling = f.nextDouble(fields), f.nextDouble(fields), f.nextDouble(fields)
	return s
}

// loop takes kernel.saturateLanes values at a time. curve replaces x with the curve's value there.
func (s saturator) loop(curve func(x vector)) *function {
	s.label("group")
	values, factors := s.vectors(2), s.vectors(2)
	s.load(s.src, values...)
	s.load(s.factors, factors...)
	for v, x := range values {
		s.encoded(fmul, double, x, x, factors[v])
		counts := factors[v]
		s.encoded(fcmge, double, counts, x, s.noise)
		s.encoded(fmax, double, x, x, s.least)
		s.lanes("VAND", bytes, x, x, counts)
		curve(x)
		s.encoded(fsub, double, x, x, s.ceiling)
	}
	s.encoded(fcvtn, double, values[0], values[0])
	s.encoded(fcvtn2, double, values[0], values[1])
	s.store(s.dst, values[0])
	s.emit("SUBS", 4, s.n)
	s.emit("BNE", "group")
	s.emit("RET")
	return s.function
}

func saturateRoot() *function {
	s := newSaturator("saturateRootAssembly")
	return s.loop(func(x vector) {
		s.encoded(fsqrt, double, x, x)
		s.encoded(fmin, double, x, x, s.ceiling)
	})
}

func saturateTanh() *function {
	const seriesTerms, squarings = 10, 8 // of a kernel.tanhTerms, and kernel.tanhSquarings
	s := newSaturator("saturateTanhAssembly")
	terms := s.argument("terms")
	scale, highest := s.nextDouble(terms), s.nextDouble(terms)
	var series [seriesTerms]vector
	for i := range series {
		series[i] = s.nextDouble(terms)
	}
	one, two := series[seriesTerms-1], s.vector()
	s.encoded(fadd, double, two, one, one)
	return s.loop(func(x vector) {
		s.encoded(fmul, double, x, x, scale)
		s.encoded(fmin, double, x, x, highest)
		power, sums := series[0], s.vectors(2)
		for i, coefficient := range series[1:] {
			sum := sums[i%2]
			s.emit("VMOV", coefficient.as(bytes), sum.as(bytes))
			s.lanes("VFMLA", double, sum, power, x)
			power = sum
		}
		for range squarings {
			s.encoded(fmul, double, power, power, power)
		}
		s.encoded(fadd, double, power, power, one)
		s.encoded(fdiv, double, power, two, power)
		s.encoded(fsub, double, x, one, power)
		s.encoded(fmul, double, x, x, s.ceiling)
	})
}
