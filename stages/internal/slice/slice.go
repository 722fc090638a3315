// Package slice has what stages often need of slices and the standard library lacks.
package slice

// Resize returns a slice of length n, with any content, in the same memory if that is large enough.
// If it is not, the old content is lost. Unlike append, make does not touch new pages, so the threads that fill them
// share the page faults.
func Resize[T any](items []T, n int) []T {
	if n <= cap(items) {
		return items[:n]
	}
	return make([]T, n, max(n, cap(items)+cap(items)/2))
}

// Fill sets every item to value.
func Fill[T any](items []T, value T) {
	for i := range items {
		items[i] = value
	}
}

// UpTo returns 0, 1, …, n−1.
func UpTo(n int) []int {
	positions := make([]int, n)
	for i := range positions {
		positions[i] = i
	}
	return positions
}

// Pick returns the items at the given positions, or nil if there are no items.
func Pick[T any](items []T, positions []int) []T {
	if len(items) == 0 {
		return nil
	}
	picked := make([]T, len(positions))
	for i, position := range positions {
		picked[i] = items[position]
	}
	return picked
}

// Stretch fills dst with equal runs of each item in turn. There is at least one item.
func Stretch[T any](dst, items []T) {
	times := len(dst) / len(items)
	for i, item := range items {
		Fill(dst[i*times:][:times], item)
	}
}
