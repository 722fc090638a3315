package main

import (
	"math"
	"slices"
)

func clamp() *function {
	const groupVectors = 8 // kernel.clampLanes floats
	f := &function{name: "clampNEON"}
	dst, src, groups, sums := f.argument("dst"), f.argument("src"), f.argument("groups"), f.argument("sums")
	sizes, gaps, values := f.vectors(groupVectors), f.vectors(groupVectors), f.vectors(groupVectors)
	one, minusOne := f.repeated(math.Float32bits(1)), f.repeated(math.Float32bits(-1))
	t := f.vector()
	f.zero(slices.Concat(sizes, gaps)...)

	f.label("group")
	f.load(src, values...)
	for v, x := range values {
		f.encoded(fabs, single, t, x)
		f.encoded(fadd, single, sizes[v], sizes[v], t)
		f.encoded(fmin, single, t, t, one)
		f.encoded(fsub, single, t, one, t)
		f.lanes("VFMLA", single, gaps[v], t, t)
		f.encoded(fmin, single, x, x, one)
		f.encoded(fmax, single, x, x, minusOne)
	}
	f.store(dst, values...)
	f.repeat("group", groups)

	f.store(sums, slices.Concat(sizes, gaps)...)
	f.emit("RET")
	return f
}
