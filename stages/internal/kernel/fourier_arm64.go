package kernel

// No count is 0 in any of these.

//go:noescape
func transformAssembly(re, im *float32, rowBytes int, butterflies *int, count int)

//go:noescape
func filterEvenRowsAssembly(dst, src *float32, starts *int, rows int, weights *float32, reach, taps int)

//go:noescape
func filterOddRowsAssembly(dst, src *float32, starts *int, rows int, weights *float32, reach, taps int)
