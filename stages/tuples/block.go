package tuples

import "github.com/xp/xp/stages/internal/kernel"

// blockSize is the number of pixels that are counted together.
const blockSize = 128

// levelCounts holds, for each level from 1 on and then for level 0, a count for each pixel of a block.
type levelCounts [][blockSize]uint32

// block is up to 128 pixels of every image.
type block struct {
	rows
	pixels    []int
	marginals levelCounts
}

// rows holds a block's pixels, image by image, and counts their levels in groups of images.
type rows interface {
	// fill stores the given pixels of the images of some words, [wordsEach] at most.
	fill(s *sample, pixels []int, from, to int, buffer *[]uint8)
	// count adds up the levels of the pixels, over all the runs.
	count(counts levelCounts, c *scorer, runs []kernel.Run)
	// scoreSmall adds the terms of the scorer's small and medium groups to its sums.
	scoreSmall(c *scorer)
}

// mostFlagLevels is where flags, whose cost grows with the levels, stop being quicker than bytes.
const mostFlagLevels = 64

// rowWords returns the words that one image takes in a block of so many pixels.
func rowWords(levels, pixels int) int {
	switch {
	case levels > mostFlagLevels:
		return wordsFor(8 * pixels)
	case pixels > 64:
		return kernel.WideRow(levels - 1)
	}
	return levels - 1
}

// blocksWords returns the words that one image takes in all the blocks of so many pixels.
func blocksWords(levels, pixels int) int {
	words := pixels / blockSize * rowWords(levels, blockSize)
	if rest := pixels % blockSize; rest > 0 {
		words += rowWords(levels, rest)
	}
	return words
}

// newBlock returns a block in that memory, which has a row for each image. It has yet to be filled.
func newBlock(s *sample, pixels []int, memory []uint64) block {
	b := block{pixels: pixels, marginals: make(levelCounts, s.Levels)}
	if s.Levels > mostFlagLevels {
		b.rows = newByteRows(memory, len(pixels))
	} else {
		b.rows = flagRows{memory, wordsFor(len(pixels))}
	}
	for j, pixel := range pixels {
		for level, count := range s.marginal(pixel) {
			b.marginals[(level+s.Levels-1)%s.Levels][j] = count
		}
	}
	return b
}
