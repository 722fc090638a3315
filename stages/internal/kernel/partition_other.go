//go:build !amd64 && !arm64

package kernel

func pickBits(marks, set []uint64, items []uint32) { pickBitsPortable(marks, set, items) }

func partition(dst, items []uint32, marks []uint64) { partitionPortable(dst, items, marks) }
