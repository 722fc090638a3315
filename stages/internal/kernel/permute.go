package kernel

import "unsafe"

//go:generate go run -C asm ./permute -out ../permute_amd64.s -stubs ../permute_stubs_amd64.go -pkg kernel

// Word lists what [SwapLast] can move.
type Word interface {
	~uint8 | ~int32 | ~int | ~float64
}

// swapsAhead is how many swaps before its turn an item is asked for, so that no swap waits for memory.
const swapsAhead = 256

// SwapLast swaps the last item with the one at the first place, the last but one with that at the second, and so on.
// Places are not checked against the length of items.
//
//	for k, j := range places {
//		i := len(items) - 1 - k
//		items[i], items[j] = items[j], items[i]
//	}
func SwapLast[T Word](items []T, places []uint32) {
	_ = items[len(places):]
	if count := len(places) - swapsAhead; active != Portable && count > 0 {
		swapAhead := swapLast8
		switch unsafe.Sizeof(items[0]) {
		case 1:
			swapAhead = swapLast1
		case 4:
			swapAhead = swapLast4
		}
		swapAhead((*byte)(unsafe.Pointer(&items[0])), len(items)-1, &places[0], count)
		items = items[:len(items)-count]
		places = places[count:]
	}
	for k, j := range places {
		i := len(items) - 1 - k
		items[i], items[j] = items[j], items[i]
	}
}
