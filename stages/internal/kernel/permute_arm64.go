package kernel

// These do count swaps, at least one, of items of 1, 4 and 8 bytes. [swapsAhead] more places follow theirs.

//go:noescape
func swapLast1(items *byte, last int, places *uint32, count int)

//go:noescape
func swapLast4(items *byte, last int, places *uint32, count int)

//go:noescape
func swapLast8(items *byte, last int, places *uint32, count int)
