package kernel

//go:generate go run -C asm ./partition -out ../partition_amd64.s -stubs ../partition_stubs_amd64.go -pkg kernel

// Partition deals items out by the bit that each has in a set: those without it to the front of dst, in order, and those
// with it to the back, in reverse. Bit i of marks gets the bit of items[i]. Items are not checked against the length of set.
//
//	front, back := 0, len(items)-1
//	for i, item := range items {
//		if set[item/64]>>(item%64)&1 == 0 {
//			dst[front], front = item, front+1
//		} else {
//			dst[back], back = item, back-1
//			marks[i/64] |= 1 << (i % 64) // in words that were cleared
//		}
//	}
func Partition(dst, items []uint32, set, marks []uint64) {
	partition(dst[:len(items)], items, set, marks[:(len(items)+63)/64])
}

// partitionPortable writes each item to both ends, as a branch on its bit could not be foreseen.
func partitionPortable(dst, items []uint32, set, marks []uint64) {
	front, back := 0, len(items)-1
	for word := range marks {
		var bits uint64
		for i, item := range items[64*word : min(64*word+64, len(items))] {
			bit := set[item/64] >> (item % 64) & 1
			dst[front], dst[back] = item, item
			front, back, bits = front+1-int(bit), back-int(bit), bits|bit<<(i&63)
		}
		marks[word] = bits
	}
}
