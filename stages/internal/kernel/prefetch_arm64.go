package kernel

// count is not 0.
//
//go:noescape
func prefetch(items *byte, itemBytes int, places *uint32, count int)
