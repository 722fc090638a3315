// Package lanes lets a generator write a kernel once for both vector widths.
package lanes

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// Width is one size of vector register.
type Width struct {
	Suffix string // of the generated function's name
	Bytes  int
	New    func() reg.VecVirtual
}

// Widths lists AVX2's and AVX-512's.
var Widths = []Width{{"AVX2", 32, YMM}, {"AVX512", 64, ZMM}}

// Wide reports whether this is AVX-512.
func (w Width) Wide() bool { return w.Bytes == 64 }

// Zero returns a new register of zeros.
func (w Width) Zero() reg.VecVirtual {
	v := w.New()
	VXORPS(v, v, v)
	return v
}

// Repeated returns a new register with the pattern in every 32 bits.
func (w Width) Repeated(pattern uint32) reg.VecVirtual {
	scalar, v := GP32(), w.New()
	MOVL(U32(pattern), scalar)
	VMOVD(scalar, v.AsX())
	VPBROADCASTD(v.AsX(), v)
	return v
}

// Fold combines the 128-bit parts of v into its lowest.
func (w Width) Fold(v reg.VecVirtual, combine func(...Op)) {
	upper := YMM()
	if w.Wide() {
		VEXTRACTI64X4(U8(1), v, upper)
		combine(upper, v.AsY(), v.AsY())
	}
	VEXTRACTI128(U8(1), v.AsY(), upper.AsX())
	combine(upper.AsX(), v.AsX(), v.AsX())
}
