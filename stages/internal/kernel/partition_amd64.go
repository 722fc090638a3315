package kernel

// partitionOrders[m] is the order in which to store eight items whose bits are m, so that both ends come out right.
var partitionOrders = func() (orders [256][8]uint8) {
	for m := range orders {
		front, back := 0, 7
		for i := range uint8(8) {
			if m>>i&1 == 0 {
				orders[m][front], front = i, front+1
			} else {
				orders[m][back], back = i, back-1
			}
		}
	}
	return orders
}()

// smallSet is the largest set that AVX-512's registers hold. With a larger one, wider vectors would gain nothing:
// partitionBy waits on its loads, and partition on its stores.
type smallSet [128]uint64

// vectorWords returns how many words of marks the kernels take. They store up to 16 items at each end, and the two
// stores must not overlap.
func vectorWords(items int) int {
	if active == Portable {
		return 0
	}
	return (items - 16) / 64
}

func partitionBy(dst, items []uint32, marks, set []uint64) {
	if words := vectorWords(len(items)); words > 0 {
		front := partitionByVector(dst, items[:64*words], marks, set)
		items, marks = items[64*words:], marks[words:]
		dst = dst[front:][:len(items)]
	}
	pickBits(marks, set, items)
	partitionPortable(dst, items, marks)
}

func partitionByVector(dst, items []uint32, marks, set []uint64) (front int) {
	if active != AVX512 || len(set) > len(smallSet{}) {
		return partitionByAVX2(dst, items, marks, set, &partitionOrders[0][0])
	}
	var padded smallSet
	copy(padded[:], set)
	return partitionBySmallAVX512(dst, items, marks, &padded[0])
}

func partition(dst, items []uint32, marks []uint64) {
	if words := vectorWords(len(items)); words > 0 {
		front := partitionAVX2(dst, items[:64*words], marks, &partitionOrders[0][0])
		items, marks = items[64*words:], marks[words:]
		dst = dst[front:][:len(items)]
	}
	partitionPortable(dst, items, marks)
}
