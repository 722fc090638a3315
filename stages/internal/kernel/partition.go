package kernel

//go:generate go run -C asm ./partition -out ../partition_amd64.s -stubs ../partition_stubs_amd64.go -pkg kernel

// PartitionBy is [Partition] that first gives each item the mark that it has in set, and leaves those in marks.
// Items are not checked against the length of set.
//
//	for i, item := range items {
//		marks[i/64] |= (set[item/64] >> (item % 64) & 1) << (i % 64) // in words that were cleared
//	}
func PartitionBy(dst, items []uint32, marks, set []uint64) {
	partitionBy(dst[:len(items)], items, marks[:(len(items)+63)/64], set)
}

func pickBits(marks, set []uint64, items []uint32) {
	for word := range marks {
		var bits uint64
		for i, item := range items[64*word : min(64*word+64, len(items))] {
			bits |= set[item/64] >> (item % 64) & 1 << (i & 63)
		}
		marks[word] = bits
	}
}

// Partition deals items out: those without a mark to the front of dst, in order, and the others to the back, in
// reverse.
//
//	front, back := 0, len(items)-1
//	for i, item := range items {
//		if marks[i/64]>>(i%64)&1 == 0 {
//			dst[front], front = item, front+1
//		} else {
//			dst[back], back = item, back-1
//		}
//	}
func Partition(dst, items []uint32, marks []uint64) {
	partition(dst[:len(items)], items, marks[:(len(items)+63)/64])
}

// partitionPortable writes each item to both ends, as a branch on its mark could not be foreseen.
func partitionPortable(dst, items []uint32, marks []uint64) {
	front, back := 0, len(items)-1
	for word, bits := range marks {
		for _, item := range items[64*word : min(64*word+64, len(items))] {
			dst[front], dst[back] = item, item
			front += 1 - int(bits&1)
			back -= int(bits & 1)
			bits >>= 1
		}
	}
}
