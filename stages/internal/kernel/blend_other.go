//go:build !amd64 && !arm64

package kernel

func blendBytesVector(*float64, *uint8, int, *float64, int, int) {
	panic("kernel: this processor has no vector path")
}

func blendFloatsVector(*float64, *float64, int, *float64, int, int) {
	panic("kernel: this processor has no vector path")
}
