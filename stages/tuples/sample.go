package tuples

import (
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/internal/kernel"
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
}

const everyByte uint64 = 0x0101010101010101

func wordsFor(bits int) int { return (bits + 63) / 64 }

func depthOf(levels int) int { return bits.Len(uint(levels - 1)) }

// sampleBytes returns the memory that a sample of that shape takes.
func sampleBytes(shape stages.Shape) float64 {
	pixels := float64(wordsFor(shape.Size()) * blockSize)
	words := wordsFor(shape.Count) * (depthOf(shape.Levels) + blockBits(shape.Levels))
	return pixels * (8*float64(words) + 4*float64(shape.Levels))
}

func newSample(images *stages.Images) *sample {
	s := &sample{Images: images, depth: depthOf(images.Levels), words: wordsFor(images.Count)}
	s.columns = make([]uint64, s.Size()*s.depth*s.words)
	s.counts = make([]uint32, s.Size()*s.Levels)
	return s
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
	mask, p := everyByte<<(bit&7), (*[blockSize]uint8)(pixels)
	eight := func(l int) uint64 { return bits.RotateLeft64(binary.LittleEndian.Uint64(p[8*l:])&mask, l) }
	return bits.RotateLeft64(eight(0)|eight(1)|eight(2)|eight(3)|eight(4)|eight(5)|eight(6)|eight(7), -bit)
}

// countLevels works out a pixel's marginal.
func (s *sample) countLevels(pixel int) {
	var having [256]uint64
	marginal := s.marginal(pixel)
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
