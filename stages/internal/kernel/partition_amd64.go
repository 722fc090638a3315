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

// Neither kernel has an AVX-512 form: one uses no vectors, and the other waits on its stores.

func pickBits(marks, set []uint64, items []uint32) {
	if words := len(items) / 64; active != Portable && words > 0 {
		pickBitsBMI2(marks, set, items[:64*words])
		marks, items = marks[words:], items[64*words:]
	}
	pickBitsPortable(marks, set, items)
}

func partition(dst, items []uint32, marks []uint64) {
	// The kernel stores eight items at each end, and the two stores must not overlap.
	if words := (len(items) - 8) / 64; active != Portable && words > 0 {
		front := partitionAVX2(dst, items[:64*words], marks, &partitionOrders[0][0])
		items, marks = items[64*words:], marks[words:]
		dst = dst[front:][:len(items)]
	}
	partitionPortable(dst, items, marks)
}
