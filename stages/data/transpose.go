package data

import (
	"encoding/binary"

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
				transposeSquare(dstBytes[c*dstStride+r:], dstStride, srcBytes[r*srcStride+c:], srcStride)
			}
		}
	}
}

// transposeSquare does eight rows of eight bytes, each in a word, by swapping ever smaller quarters.
func transposeSquare(dst []uint8, dstStride int, src []uint8, srcStride int) {
	load := func(row int) uint64 { return binary.LittleEndian.Uint64(src[row*srcStride:][:8]) }
	store := func(row int, word uint64) { binary.LittleEndian.PutUint64(dst[row*dstStride:][:8], word) }
	const fours, twos, ones = 0x00000000ffffffff, 0x0000ffff0000ffff, 0x00ff00ff00ff00ff
	a, e := kernel.SwapBits(load(0), load(4), 32, fours)
	b, f := kernel.SwapBits(load(1), load(5), 32, fours)
	c, g := kernel.SwapBits(load(2), load(6), 32, fours)
	d, h := kernel.SwapBits(load(3), load(7), 32, fours)
	a, c = kernel.SwapBits(a, c, 16, twos)
	b, d = kernel.SwapBits(b, d, 16, twos)
	e, g = kernel.SwapBits(e, g, 16, twos)
	f, h = kernel.SwapBits(f, h, 16, twos)
	a, b = kernel.SwapBits(a, b, 8, ones)
	c, d = kernel.SwapBits(c, d, 8, ones)
	e, f = kernel.SwapBits(e, f, 8, ones)
	g, h = kernel.SwapBits(g, h, 8, ones)
	store(0, a)
	store(1, b)
	store(2, c)
	store(3, d)
	store(4, e)
	store(5, f)
	store(6, g)
	store(7, h)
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
