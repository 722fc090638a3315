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

// partition has no AVX-512 form: its time goes on fetching the bits one by one.
func partition(dst, items []uint32, set, marks []uint64) {
	// The kernel stores eight items at each end, and the two stores must not overlap.
	if words := (len(items) - 8) / 64; active != Portable && words > 0 {
		front := partitionAVX2(dst, items[:64*words], set, marks, &partitionOrders[0][0])
		items, marks = items[64*words:], marks[words:]
		dst = dst[front:][:len(items)]
	}
	partitionPortable(dst, items, set, marks)
}
