package main

func roots() *function {
	f := &function{name: "rootsVector"}
	dst, scaleBits, src, groups := f.argument("dst"), f.argument("scale"), f.argument("src"), f.argument("groups")
	values := f.vectors(2) // kernel.rootsLanes floats
	scale, low, high := f.vector(), f.vector(), f.vector()
	f.emit("VDUP", scaleBits, scale.as(double))

	f.label("group")
	f.load(src, values...)
	for _, v := range values {
		f.encoded(fcvtl, double, low, v)
		f.encoded(fcvtl2, double, high, v)
		f.encoded(fmul, double, low, low, scale)
		f.encoded(fmul, double, high, high, scale)
		f.encoded(fcvtn, double, v, low)
		f.encoded(fcvtn2, double, v, high)
		f.encoded(fsqrt, single, v, v)
	}
	f.store(dst, values...)
	f.repeat("group", groups)
	f.emit("RET")
	return f
}
