package tuples

import (
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/internal/kernel"
	"github.com/xp/xp/stages/internal/slice"
)

// sample holds images in two layouts. Columns of bits run along the images, and serve to group them by a pixel.
// Blocks run along the pixels, and serve to count many candidates at once.
type sample struct {
	*stages.Images
	depth int // the bits of a level
	words int // in a column

	columns []uint64 // [pixel][bit of its level][image / 64]
	counts  []uint32 // [pixel][level]: the marginals
	blocks  []block
	memory  []uint64 // of the blocks
}

const everyByte uint64 = 0x0101010101010101

func wordsFor(bits int) int { return (bits + 63) / 64 }

func depthOf(levels int) int { return bits.Len(uint(levels - 1)) }

// sampleBytes returns the memory that a sample of that shape takes.
func sampleBytes(shape stages.Shape) float64 {
	images, pixels := 64*float64(wordsFor(shape.Count)), float64(shape.Size())
	columns := images * pixels * float64(depthOf(shape.Levels)) / 8
	blocks := images * 8 * float64(blocksWords(shape.Levels, shape.Size()))
	marginals := 4 * (2*pixels + blockSize) * float64(shape.Levels)
	return columns + blocks + marginals
}

func newSample(images *stages.Images) *sample {
	s := &sample{Images: images, depth: depthOf(images.Levels), words: wordsFor(images.Count)}
	s.columns = make([]uint64, s.Size()*s.depth*s.words)
	s.counts = make([]uint32, s.Size()*s.Levels)
	return s
}

// layOut replaces the blocks with empty ones for these pixels.
func (s *sample) layOut(pixels []int) {
	images := 64 * s.words
	s.memory = slice.Resize(s.memory, images*blocksWords(s.Levels, len(pixels)))
	s.blocks = s.blocks[:0]
	rest := s.memory
	for own := range slices.Chunk(pixels, blockSize) {
		size := images * rowWords(s.Levels, len(own))
		s.blocks = append(s.blocks, newBlock(s, own, rest[:size]))
		rest = rest[size:]
	}
}

// read returns the pixels of the 64 images of a word, or of those that there are.
func (s *sample) read(buffer *[]uint8, word int) []uint8 {
	return s.ReadBytes(buffer, 64*word, min(64*word+64, s.Count))
}

func (s *sample) column(pixel, bit int) []uint64 {
	return s.columns[(pixel*s.depth+bit)*s.words:][:s.words]
}

func (s *sample) marginal(pixel int) []uint32 { return s.counts[pixel*s.Levels:][:s.Levels] }

// varyingPixels returns the pixels that take more than one level.
func (s *sample) varyingPixels() (pixels []int) {
	for pixel := range s.Size() {
		if int(slices.Max(s.marginal(pixel))) < s.Count {
			pixels = append(pixels, pixel)
		}
	}
	return pixels
}

// present returns a bit for each image that a word has.
func (s *sample) present(word int) uint64 { return ^uint64(0) >> max(0, 64*(word+1)-s.Count) }

// fillColumns stores the images of one word.
func (s *sample) fillColumns(word int, buffer *[]uint8) {
	pixels, size := s.read(buffer, word), s.Size()
	for first := 0; first < size; first += 64 {
		for bit := range s.depth {
			var square [64]uint64
			flagImages(&square, pixels[first:], size, bit)
			transpose(&square)
			at := (first*s.depth+bit)*s.words + word
			for j := range min(64, size-first) {
				s.columns[at] = square[kernel.FlagBit(j)&63]
				at += s.depth * s.words
			}
		}
	}
}

// flagImages gives each image, which lie size apart, a word whose flags are one bit of each of its next 64 pixels.
func flagImages(square *[64]uint64, pixels []uint8, size, bit int) {
	mask := everyByte << (bit & 7)
	var padded [64]uint8
	for i, at := 0, 0; at < len(pixels); i, at = i+1, at+size {
		p := &padded
		if at+64 <= len(pixels) {
			p = (*[64]uint8)(pixels[at:])
		} else {
			copy(p[:], pixels[at:])
		}
		eight := func(l int) uint64 { return bits.RotateLeft64(binary.LittleEndian.Uint64(p[8*l:])&mask, l) }
		flags := eight(0) | eight(1) | eight(2) | eight(3) | eight(4) | eight(5) | eight(6) | eight(7)
		square[i&63] = bits.RotateLeft64(flags, -bit)
	}
}

// countLevels works out a pixel's marginal.
func (s *sample) countLevels(pixel int) {
	marginal := s.marginal(pixel)
	if s.depth == 1 {
		ones := 0
		for _, set := range s.column(pixel, 0) {
			ones += bits.OnesCount64(set)
		}
		marginal[0], marginal[1] = uint32(s.Count-ones), uint32(ones)
		return
	}
	var having [256]uint64
	for word := range s.words {
		having[0] = s.present(word)
		for bit := range s.depth {
			set := s.column(pixel, bit)[word]
			for level, images := range having[:1<<bit] {
				having[level], having[level+1<<bit] = images&^set, images&set
			}
		}
		for level := range marginal {
			marginal[level] += uint32(bits.OnesCount64(having[level]))
		}
	}
}

// transpose mirrors a square of bits, by swapping ever smaller quarters. Each loop does two sizes of quarter, with four
// rows in registers. They are written out so that every shift is a constant.
func transpose(s *[64]uint64) {
	for i := range 16 {
		a, c := kernel.SwapBits(s[i], s[i+32], 32, 0x00000000ffffffff)
		b, d := kernel.SwapBits(s[i+16], s[i+48], 32, 0x00000000ffffffff)
		s[i], s[i+16] = kernel.SwapBits(a, b, 16, 0x0000ffff0000ffff)
		s[i+32], s[i+48] = kernel.SwapBits(c, d, 16, 0x0000ffff0000ffff)
	}
	for first := 0; first <= 48; first += 16 {
		s := (*[16]uint64)(s[first:])
		for i := range 4 {
			a, c := kernel.SwapBits(s[i], s[i+8], 8, 0x00ff00ff00ff00ff)
			b, d := kernel.SwapBits(s[i+4], s[i+12], 8, 0x00ff00ff00ff00ff)
			s[i], s[i+4] = kernel.SwapBits(a, b, 4, 0x0f0f0f0f0f0f0f0f)
			s[i+8], s[i+12] = kernel.SwapBits(c, d, 4, 0x0f0f0f0f0f0f0f0f)
		}
	}
	for i := 0; i <= 60; i += 4 {
		a, c := kernel.SwapBits(s[i], s[i+2], 2, 0x3333333333333333)
		b, d := kernel.SwapBits(s[i+1], s[i+3], 2, 0x3333333333333333)
		s[i], s[i+1] = kernel.SwapBits(a, b, 1, 0x5555555555555555)
		s[i+2], s[i+3] = kernel.SwapBits(c, d, 1, 0x5555555555555555)
	}
}
