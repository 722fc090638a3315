//go:build !amd64 && !arm64

package kernel

func prefetch(*byte, int, *uint32, int) { panic("kernel: this processor has no vector path") }
