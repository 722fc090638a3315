//go:build !amd64 && !arm64

package kernel

var swapLast1, swapLast4, swapLast8 func(*byte, int, *uint32, int) // this processor has no path that calls them
