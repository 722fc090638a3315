//go:build !amd64 && !arm64

package kernel

func partitionBy(dst, items []uint32, marks, set []uint64) {
	pickBits(marks, set, items)
	partition(dst, items, marks)
}

func partition(dst, items []uint32, marks []uint64) { partitionPortable(dst, items, marks) }
