//go:build !amd64

package kernel

func partition(dst, items []uint32, set, marks []uint64) { partitionPortable(dst, items, set, marks) }
