package kernel

import "encoding/binary"

//go:generate go run -C asm ./transpose -out ../transpose_amd64.s -stubs ../transpose_stubs_amd64.go -pkg kernel

// TransposeSquare mirrors eight rows of eight bytes. The strides are not negative.
//
//	for r := range 8 {
//		for c := range 8 {
//			dst[c*dstStride+r] = src[r*srcStride+c]
//		}
//	}
func TransposeSquare(dst []uint8, dstStride int, src []uint8, srcStride int) {
	if active == Portable {
		transposeSquarePortable(dst, dstStride, src, srcStride)
		return
	}
	_, _ = dst[7*dstStride+7], src[7*srcStride+7]
	transposeSquareVector(&dst[0], dstStride, &src[0], srcStride)
}

// transposeSquarePortable holds each row in a word, and swaps ever smaller quarters.
func transposeSquarePortable(dst []uint8, dstStride int, src []uint8, srcStride int) {
	load := func(row int) uint64 { return binary.LittleEndian.Uint64(src[row*srcStride:][:8]) }
	store := func(row int, word uint64) { binary.LittleEndian.PutUint64(dst[row*dstStride:][:8], word) }
	const fours, twos, ones = 0x00000000ffffffff, 0x0000ffff0000ffff, 0x00ff00ff00ff00ff
	a, e := SwapBits(load(0), load(4), 32, fours)
	b, f := SwapBits(load(1), load(5), 32, fours)
	c, g := SwapBits(load(2), load(6), 32, fours)
	d, h := SwapBits(load(3), load(7), 32, fours)
	a, c = SwapBits(a, c, 16, twos)
	b, d = SwapBits(b, d, 16, twos)
	e, g = SwapBits(e, g, 16, twos)
	f, h = SwapBits(f, h, 16, twos)
	a, b = SwapBits(a, b, 8, ones)
	c, d = SwapBits(c, d, 8, ones)
	e, f = SwapBits(e, f, 8, ones)
	g, h = SwapBits(g, h, 8, ones)
	store(0, a)
	store(1, b)
	store(2, c)
	store(3, d)
	store(4, e)
	store(5, f)
	store(6, g)
	store(7, h)
}

// SwapBits exchanges the bits of b that the mask has with those of a that are shift places higher.
// It is the step from which squares of bits and of bytes are transposed.
func SwapBits(a, b uint64, shift int, mask uint64) (uint64, uint64) {
	moved := (a>>shift ^ b) & mask
	return a ^ moved<<shift, b ^ moved
}
