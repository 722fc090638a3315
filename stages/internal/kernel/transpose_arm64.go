package kernel

//go:noescape
func transposeSquareVector(dst *uint8, dstStride int, src *uint8, srcStride int)
