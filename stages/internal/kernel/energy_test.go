package kernel

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestEnergies(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for n := 1; n < 40; n++ {
		pRe, pIm := noise[float32](random, n), noise[float32](random, n)
		qRe, qIm := noise[float32](random, n), noise[float32](random, n)
		squaredSize := func(z complex64) float32 { return FMA(imag(z), imag(z), float32(real(z)*real(z))) }
		var wantPlus, wantMinus []float32
		for i := range n {
			p, iq := complex(pRe[i], pIm[i]), complex(-qIm[i], qRe[i])
			wantPlus = append(wantPlus, squaredSize(p+iq))
			wantMinus = append(wantMinus, squaredSize(p-iq))
		}
		eachTrial(t, func(r *trial) {
			plus, minus, both := fenced(r, pRe), fenced(r, pRe), fenced(r, pRe)
			Energies(plus, minus, fenced(r, pRe), fenced(r, pIm), fenced(r, qRe), fenced(r, qIm))
			Energies(both, both, pRe, pIm, qRe, qIm)
			if !slices.Equal(plus, wantPlus) || !slices.Equal(minus, wantMinus) || !slices.Equal(both, wantPlus) {
				t.Fatalf("%v:\n got %v, %v and %v\nwant %v and %v", r.path, plus, minus, both, wantPlus, wantMinus)
			}
		})
	}
}

func TestCurvesBelowACeiling(t *testing.T) {
	const ceiling = 6
	src := []float32{0, 1e-30, 1e6, 1e30}
	for x := 1e-4; x < 100; x *= 1.001 {
		src = append(src, float32(x))
	}
	random := rand.New(rand.NewPCG(1, 2))
	factors := filled(len(src), func() float32 { return 0.5 + random.Float32() })
	for name, c := range map[string]struct {
		kernel func(dst, src, factors []float32, ceiling float32)
		plain  func(x float64) float64
	}{
		"tanh": {TanhBelow, func(x float64) float64 { return ceiling * math.Tanh(x) }},
		"root": {RootBelow, func(x float64) float64 { return min(math.Sqrt(x), ceiling) }},
	} {
		portable := make([]float32, len(src))
		for i := range src {
			c.kernel(portable[i:i+1], src[i:], factors[i:], ceiling) // too short for a vector
			x := float64(src[i]) * float64(factors[i])
			if want := c.plain(x) - ceiling; !(math.Abs(float64(portable[i])-want) <= 1e-6*ceiling) {
				t.Fatalf("%s of %v: got %v, want %v", name, x, portable[i], want)
			}
		}
		for _, n := range []int{7, 8, 9, 16, len(src)} {
			eachTrial(t, func(r *trial) {
				got := fenced(r, src[:n])
				c.kernel(got, fenced(r, src[:n]), fenced(r, factors[:n]), ceiling)
				if !slices.Equal(got, portable[:n]) {
					t.Fatalf("%s of %d values: %v differs from the portable twin", name, n, r.path)
				}
			})
		}
	}
}
