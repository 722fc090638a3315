//go:build !amd64 && !arm64

package kernel

func transposeSquareVector(*uint8, int, *uint8, int) {
	panic("kernel: this processor has no vector path")
}
