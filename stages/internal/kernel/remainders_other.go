//go:build !amd64 && !arm64

package kernel

func remaindersVector(*uint32, int, int) {
	panic("kernel: this processor has no vector path")
}
