package kernel

import "math"

//go:generate go run -C asm ./energy -out ../energy_amd64.s -stubs ../energy_stubs_amd64.go -pkg kernel

// energyLanes is the most values that the vector forms in this file take at a time.
const energyLanes = 16

// Energies gives the squared sizes of p + i·q and p − i·q, for complex p and q. plus and minus may be the same slice,
// which then gets plus. Every path gives the same bits.
//
//	for i := range plus {
//		minus[i] = square(pRe[i]+qIm[i]) + square(pIm[i]-qRe[i])
//		plus[i] = square(pRe[i]-qIm[i]) + square(pIm[i]+qRe[i])
//	}
func Energies(plus, minus, pRe, pIm, qRe, qIm []float32) {
	n := len(plus)
	done := energiesVector(plus, minus[:n], pRe[:n], pIm[:n], qRe[:n], qIm[:n])
	squaredSize := func(re, im float32) float32 { return FMA(im, im, float32(re*re)) }
	for i := done; i < n; i++ {
		minus[i] = squaredSize(pRe[i]+qIm[i], pIm[i]-qRe[i])
		plus[i] = squaredSize(pRe[i]-qIm[i], pIm[i]+qRe[i])
	}
}

// expSeries is the Taylor series of exp(x/4), from its highest term down. Its eighth power stands for exp(2x): that
// falls short only where x is so large that tanh x is all but 1.
var expSeries = [...]float32{1. / 4096 / 720, 1. / 1024 / 120, 1. / 256 / 24, 1. / 64 / 6, 1. / 16 / 2, 1. / 4, 1}

// TanhBelow gives how far a sigmoid lies below its ceiling, to within a millionth of the ceiling. No value or factor is
// negative. Every path gives the same bits.
//
//	for i := range dst {
//		dst[i] = ceiling*tanh(src[i]*factors[i]) - ceiling // which is −2·ceiling/(exp(2x) + 1)
//	}
func TanhBelow(dst, src, factors []float32, ceiling float32) {
	n := len(dst)
	for i := tanhBelowVector(dst, src[:n], factors[:n], -2*ceiling); i < n; i++ {
		x := float32(src[i] * factors[i])
		power := expSeries[0]
		for _, coefficient := range expSeries[1:] {
			power = FMA(power, x, coefficient)
		}
		power *= power
		power *= power
		dst[i] = -2 * ceiling / FMA(power, power, 1)
	}
}

// RootBelow gives how far a square root lies below a ceiling that cuts it off. No value or factor is negative.
// Every path gives the same bits.
//
//	for i := range dst {
//		dst[i] = min(sqrt(src[i]*factors[i]), ceiling) - ceiling
//	}
func RootBelow(dst, src, factors []float32, ceiling float32) {
	n := len(dst)
	for i := rootBelowVector(dst, src[:n], factors[:n], ceiling); i < n; i++ {
		root := float32(math.Sqrt(float64(float32(src[i] * factors[i]))))
		dst[i] = min(root, ceiling) - ceiling
	}
}
