package kernel

import "unsafe"

func product[T Float](mode Mode, c []T, cRow int, a, b Factor[T], rows, panels, depth int) {
	if active == Portable {
		productPortable(mode, c, cRow, a, b, rows, panels, depth)
		return
	}
	size := int(unsafe.Sizeof(c[0]))
	tiles := product32NEON
	if size == 8 {
		tiles = product64NEON
	}
	for i := 0; i < rows; {
		height := tileHeight(rows - i)
		tiles(mode, address(c, i*cRow), cRow*size, address(a.Data, i*a.Next), a.Next*size, a.Step*size,
			address(b.Data, 0), b.Step*size, b.Next*size, height, panels, depth)
		i += height
	}
}

// These work along a row of tiles, each a panel wide and up to ProductRows high. Steps are in bytes, and no count is 0.

//go:noescape
func product32NEON(mode Mode, c *byte, cRow int, a *byte, aRow, aStep int,
	b *byte, bStep, bNext, rows, panels, depth int)

//go:noescape
func product64NEON(mode Mode, c *byte, cRow int, a *byte, aRow, aStep int,
	b *byte, bStep, bNext, rows, panels, depth int)
