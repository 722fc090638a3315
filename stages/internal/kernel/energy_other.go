//go:build !amd64 && !arm64

package kernel

func energiesVector(plus, minus, pRe, pIm, qRe, qIm []float32) int       { return 0 }
func tanhBelowVector(dst, src, factors []float32, numerator float32) int { return 0 }
func rootBelowVector(dst, src, factors []float32, ceiling float32) int   { return 0 }
