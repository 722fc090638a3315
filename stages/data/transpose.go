package data

import "github.com/xp/xp/stages"

// tile is the side of the squares in which matrices are transposed: a cache line of bytes.
const tile = 64

// transpose sets dst[c·dstStride + r] to src[r·srcStride + c], for that many rows r and columns c.
func transpose[P stages.Pixel](dst []P, dstStride int, src []P, srcStride, rows, columns int) {
	for top := 0; top < rows; top += tile {
		for c := range columns {
			line, from := dst[c*dstStride+top:][:min(tile, rows-top)], top*srcStride+c
			for r := range line {
				line[r] = src[from]
				from += srcStride
			}
		}
	}
}
