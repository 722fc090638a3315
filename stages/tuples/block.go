package tuples

import "github.com/xp/xp/stages/internal/kernel"

// blockSize is the number of pixels that are counted together.
const blockSize = 64

// levelCounts holds, for each level from 1 on and then for level 0, a count for each pixel of a block.
type levelCounts [][blockSize]uint32

// block holds up to 64 pixels of every image, and counts their levels in groups of images.
type block interface {
	// fill stores the given pixels of the images of one word.
	fill(s *sample, word int, pixels []int, buffer *[]uint8)
	// count adds up the levels of the block's first width pixels, over all the runs.
	count(counts levelCounts, c *scorer, runs []kernel.Run, width int)
	// scoreSmall adds Σ ln A! of the scorer's small and medium groups to its sums.
	scoreSmall(c *scorer, width int)
}

// mostFlagLevels is where flags, whose cost grows with the levels, stop being quicker than bytes.
const mostFlagLevels = 64

// blockBits returns the bits that a block takes for one pixel of one image.
func blockBits(levels int) int {
	if levels > mostFlagLevels {
		return 8
	}
	return levels - 1
}

func newBlock(s *sample) block {
	if s.Levels > mostFlagLevels {
		return make(byteBlock, s.Count)
	}
	return make(flagBlock, 64*s.words*(s.Levels-1))
}

func blockOf[T any](items []T, b int) []T {
	return items[b*blockSize : min(len(items), (b+1)*blockSize)]
}
