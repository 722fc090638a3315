package kernel

import "math"

//go:generate go run -C asm ./saturate -out ../saturate_amd64.s -stubs ../saturate_stubs_amd64.go -pkg kernel

// saturateLanes is the number of values that the vector forms in this file take at a time.
const saturateLanes = 4

// Saturation is a curve that levels off at a ceiling. Its methods are like [RootBelow] and [TanhBelow], but work in
// 64 bits and round only their results. No value or factor is negative. Every path gives the same bits.
// Both start from
//
//	x := src[i] * factors[i]
//	if x < Noise {
//		x = 0
//	} else {
//		x = max(x, Least)
//	}
//
// The assembly reads the fields by their offsets, here and in tanhTerms.
type Saturation struct{ Noise, Least, Ceiling float64 }

func (s *Saturation) input(value, factor float64) float64 {
	if x := float64(value * factor); x >= s.Noise {
		return max(x, s.Least)
	}
	return 0
}

// Root sets dst[i] to min(√x, Ceiling) − Ceiling.
func (s *Saturation) Root(dst []float32, src, factors []float64) {
	n := len(dst)
	for i := saturateRootVector(dst, src[:n], factors[:n], s); i < n; i++ {
		dst[i] = float32(min(math.Sqrt(s.input(src[i], factors[i])), s.Ceiling) - s.Ceiling)
	}
}

// tanhTerms are the numbers that [Saturation.Tanh] works with. It finds exp(2y) as exp(y/128), squared 8 times.
type tanhTerms struct {
	scale   float64     // from x to y/128
	highest float64     // of y/128, beyond which tanh y is 1
	series  [10]float64 // Taylor's for exp, from its highest term down
}

const tanhSquarings = 8

// Tanh sets dst[i] to Ceiling·tanh(x/Ceiling) − Ceiling.
func (s *Saturation) Tanh(dst []float32, src, factors []float64) {
	terms := tanhTerms{
		scale:   1 / s.Ceiling / 128,
		highest: 20. / 128,
		series:  [...]float64{1. / 362880, 1. / 40320, 1. / 5040, 1. / 720, 1. / 120, 1. / 24, 1. / 6, 1. / 2, 1, 1},
	}
	n := len(dst)
	for i := saturateTanhVector(dst, src[:n], factors[:n], s, &terms); i < n; i++ {
		small := min(s.input(src[i], factors[i])*terms.scale, terms.highest)
		power := terms.series[0]
		for _, coefficient := range terms.series[1:] {
			power = FMA(power, small, coefficient)
		}
		for range tanhSquarings {
			power = float64(power * power)
		}
		tanh := 1 - 2/(power+1)
		dst[i] = float32(float64(s.Ceiling*tanh) - s.Ceiling)
	}
}
