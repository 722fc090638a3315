package data

import (
	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/internal/kernel"
)

// tile is the side of the squares in which matrices are transposed: a cache line of bytes.
const tile = 64

// transpose sets dst[c·dstStride + r] to src[r·srcStride + c], for that many rows r and columns c.
func transpose[P stages.Pixel](dst []P, dstStride int, src []P, srcStride, rows, columns int) {
	dstBytes, areBytes := any(dst).([]uint8)
	if !areBytes || rows < 8 || columns < 8 {
		transposePlainly(dst, dstStride, src, srcStride, rows, columns)
		return
	}
	srcBytes := any(src).([]uint8)
	for top := 0; top < rows; top += tile {
		for c := 0; c < columns; c += 8 {
			for r := top; r < min(top+tile, rows); r += 8 {
				r, c := min(r, rows-8), min(c, columns-8) // the last squares overlap those before
				kernel.TransposeSquare(dstBytes[c*dstStride+r:], dstStride, srcBytes[r*srcStride+c:], srcStride)
			}
		}
	}
}

func transposePlainly[P stages.Pixel](dst []P, dstStride int, src []P, srcStride, rows, columns int) {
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
