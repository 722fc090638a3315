package kernel

// deal says how to store four items at both ends, so that each end gets its own first.
type deal struct {
	order           [4][4]uint8 // the bytes of the items
	toFront, toBack int         // how far each end then moves, in bytes
}

// deals has one for each four marks.
var deals = func() (deals [16]deal) {
	for marks := range deals {
		d := &deals[marks]
		for i := range uint8(4) {
			item := [4]uint8{4 * i, 4*i + 1, 4*i + 2, 4*i + 3}
			if marks>>i&1 == 0 {
				d.order[d.toFront/4] = item
				d.toFront += 4
			} else {
				d.order[3+d.toBack/4] = item
				d.toBack -= 4
			}
		}
	}
	return deals
}()

// NEON cannot gather, so the marks are picked in Go.
func partitionBy(dst, items []uint32, marks, set []uint64) {
	pickBits(marks, set, items)
	partition(dst, items, marks)
}

func partition(dst, items []uint32, marks []uint64) {
	// The kernel stores four items at each end, and the two stores must not overlap.
	if words := (len(items) - 4) / 64; active == NEON && words > 0 {
		front := partitionNEON(&dst[0], &dst[len(dst)-4], &items[0], &marks[0], words, &deals)
		items, marks = items[64*words:], marks[words:]
		dst = dst[front:][:len(items)]
	}
	partitionPortable(dst, items, marks)
}

// partitionNEON deals out 64 items for each of words, and returns how many went to the front.
//
//go:noescape
func partitionNEON(front, back, items *uint32, marks *uint64, words int, deals *[16]deal) int
