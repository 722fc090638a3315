package kernel

// In each of these, n is a multiple of energyLanes, and not 0.

//go:noescape
func energiesAssembly(plus, minus, pRe, pIm, qRe, qIm *float32, n int)

//go:noescape
func tanhBelowAssembly(dst, src, factors *float32, n int, numerator, series *float32)

//go:noescape
func rootBelowAssembly(dst, src, factors *float32, n int, ceiling *float32)
