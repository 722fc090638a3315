//go:build amd64 || arm64

package kernel

import "unsafe"

// tileHeight returns how many of the rows that are left to take next.
// Fewer than four rows leave the processor waiting for sums, so the last tiles share their rows.
func tileHeight(left int) int {
	if left > ProductRows && left < ProductRows+4 || left == 2*ProductRows+1 {
		return 4 + left%2
	}
	return min(ProductRows, left)
}

func address[T Float](data []T, i int) *byte { return (*byte)(unsafe.Pointer(&data[i])) }
