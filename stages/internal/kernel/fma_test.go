package kernel

import "testing"

// factor is not a constant, so that the processor multiplies it and not the compiler.
var factor float32 = 1 + 0x1p-12

func TestFMARoundsOnce(t *testing.T) {
	// The product, 1 + 2⁻¹¹ + 2⁻²⁴, is halfway between two float32s, and c is too small for a float64 to keep.
	const below = 1 + 0x1p-11
	for c, want := range map[float32]float32{0x1p-80: below + 0x1p-23, 0: below, -0x1p-80: below} {
		if got := FMA(factor, factor, c); got != want {
			t.Errorf("c = %x: got %x, want %x", c, got, want)
		}
		if got := FMA(-factor, factor, -c); got != -want {
			t.Errorf("c = %x, negated: got %x, want %x", c, got, -want)
		}
	}
}
