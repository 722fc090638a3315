package tuples

import (
	"encoding/binary"
	"math/bits"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/internal/kernel"
)

// sample holds images as bits, in two layouts. Columns run along the images, and serve to group them by a pixel.
// Rows run along the pixels, and serve to count 64 candidates at once.
type sample struct {
	stages.Shape
	depth int // the bits of a level
	words int // in a column

	columns []uint64 // [pixel][bit of its level][image / 64]
	counts  []uint32 // [pixel][level]: the marginals
	rows    []uint64 // [block][image][level − 1]: flag j says that the block's pixel j has that level
}

// blockSize is the number of pixels that are counted together.
const blockSize = 64

func wordsFor(bits int) int { return (bits + 63) / 64 }

func depthOf(levels int) int { return bits.Len(uint(levels - 1)) }

// sampleBytes returns the memory that a sample of that shape takes.
func sampleBytes(shape stages.Shape) float64 {
	pixels := float64(wordsFor(shape.Size()) * blockSize)
	return pixels * (8*float64(wordsFor(shape.Count)*(depthOf(shape.Levels)+shape.Levels-1)) + 4*float64(shape.Levels))
}

func newSample(shape stages.Shape) *sample {
	s := &sample{Shape: shape, depth: depthOf(shape.Levels), words: wordsFor(shape.Count)}
	s.columns = make([]uint64, s.Size()*s.depth*s.words)
	s.counts = make([]uint32, s.Size()*s.Levels)
	return s
}

func (s *sample) column(pixel, bit int) []uint64 {
	return s.columns[(pixel*s.depth+bit)*s.words:][:s.words]
}

func (s *sample) marginal(pixel int) []uint32 { return s.counts[pixel*s.Levels:][:s.Levels] }

func (s *sample) block(b int) []uint64 {
	size := 64 * s.words * (s.Levels - 1)
	return s.rows[b*size:][:size]
}

// having returns a bit for each of the 64 images of a word, set where the pixel has the level.
func (s *sample) having(pixel, level, word int) uint64 {
	match := ^uint64(0) >> max(0, 64*(word+1)-s.Count)
	for bit, at := 0, pixel*s.depth*s.words+word; bit < s.depth; bit, at = bit+1, at+s.words {
		match &= s.columns[at] ^ (uint64(level>>bit&1) - 1)
	}
	return match
}

// fillColumns stores the images of one word, whose pixels are given.
func (s *sample) fillColumns(word int, pixels []uint8) {
	size := s.Size()
	for first := 0; first < size; first += blockSize {
		for bit := range s.depth {
			var square [64]uint64
			for i, at := 0, first; at < len(pixels); i, at = i+1, at+size {
				square[i] = flagsOf(pixels[at:], bit)
			}
			transpose(&square)
			for j := range min(blockSize, size-first) {
				s.column(first+j, bit)[word] = square[kernel.FlagBit(j)]
			}
		}
	}
}

// flagsOf returns a word whose flags are one bit of each of the first 64 pixels, or of all that there are.
func flagsOf(pixels []uint8, bit int) uint64 {
	var padded [blockSize]uint8
	if len(pixels) < blockSize {
		copy(padded[:], pixels)
		pixels = padded[:]
	}
	mask, p := uint64(0x0101010101010101)<<(bit&7), (*[blockSize]uint8)(pixels)
	eight := func(l int) uint64 { return bits.RotateLeft64(binary.LittleEndian.Uint64(p[8*l:])&mask, l) }
	return bits.RotateLeft64(eight(0)|eight(1)|eight(2)|eight(3)|eight(4)|eight(5)|eight(6)|eight(7), -bit)
}

// countLevels works out a pixel's marginal.
func (s *sample) countLevels(pixel int) {
	for level := range s.Levels {
		count := 0
		for word := range s.words {
			count += bits.OnesCount64(s.having(pixel, level, word))
		}
		s.marginal(pixel)[level] = uint32(count)
	}
}

// fillRows lays out the given pixels in blocks, for the images of one word.
func (s *sample) fillRows(word int, pixels []int) {
	width := s.Levels - 1
	for b := range wordsFor(len(pixels)) {
		rows := s.block(b)[64*word*width:]
		for k := range width {
			var square [64]uint64
			for j, pixel := range blockOf(pixels, b) {
				square[kernel.FlagBit(j)] = s.having(pixel, k+1, word)
			}
			transpose(&square)
			for i, flags := range &square {
				rows[i*width+k] = flags
			}
		}
	}
}

func blockOf[T any](items []T, b int) []T {
	return items[b*blockSize : min(len(items), (b+1)*blockSize)]
}

// transpose mirrors a square of bits, by swapping ever smaller quarters.
func transpose(square *[64]uint64) {
	swap := func(half int, mask uint64) {
		for i := 0; i < 64; i = (i + half + 1) &^ half {
			a, b := &square[i&63], &square[(i+half)&63]
			moved := (*a>>half ^ *b) & mask
			*a, *b = *a^moved<<half, *b^moved
		}
	}
	swap(32, 0x00000000ffffffff)
	swap(16, 0x0000ffff0000ffff)
	swap(8, 0x00ff00ff00ff00ff)
	swap(4, 0x0f0f0f0f0f0f0f0f)
	swap(2, 0x3333333333333333)
	swap(1, 0x5555555555555555)
}
