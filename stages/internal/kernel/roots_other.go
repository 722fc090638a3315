//go:build !amd64 && !arm64

package kernel

func rootsVector(*float32, float64, *float32, int) {
	panic("kernel: this processor has no vector path")
}
