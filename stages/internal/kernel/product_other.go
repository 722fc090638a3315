//go:build !amd64 && !arm64

package kernel

func product[T Float](mode Mode, c []T, cRow int, a, b Factor[T], rows, panels, depth int) {
	productPortable(mode, c, cRow, a, b, rows, panels, depth)
}
