// Package lanes lets a generator write a kernel once for both vector widths.
package lanes

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/reg"
)

// Width is one size of vector register.
type Width struct {
	Suffix string // of the generated function's name
	Bytes  int
	New    func() reg.VecVirtual
}

// Widths lists AVX2's and AVX-512's.
var Widths = []Width{{"AVX2", 32, build.YMM}, {"AVX512", 64, build.ZMM}}

// Wide reports whether this is AVX-512.
func (w Width) Wide() bool { return w.Bytes == 64 }

// Zero returns a new register of zeros.
func (w Width) Zero() reg.VecVirtual {
	v := w.New()
	build.VXORPS(v, v, v)
	return v
}
