package kernel

import "unsafe"

//go:generate go run -C asm ./prefetch -out ../prefetch_amd64.s -stubs ../prefetch_stubs_amd64.go -pkg kernel

// Prefetch asks the processor to bring the items at some places into its cache, and does not wait for them.
// It changes nothing, and on the portable path it does nothing.
func Prefetch[T any](items []T, places []uint32) {
	if active != Portable && len(places) > 0 {
		first := (*byte)(unsafe.Pointer(unsafe.SliceData(items)))
		prefetch(first, int(unsafe.Sizeof(items[0])), &places[0], len(places))
	}
}
