package tuples

import (
	"slices"

	"github.com/xp/xp/stages/internal/kernel"
)

// byteBlock has a byte for each pixel of each image: the place of its level in [levelCounts].
// It is counted a pixel at a time, at a cost that does not depend on the number of levels.
type byteBlock [][blockSize]uint8

func (b byteBlock) fill(s *sample, word int, pixels []int, buffer *[]uint8) {
	rows, last := b[64*word:], uint8(s.Levels-1)
	for image := range slices.Chunk(s.read(buffer, word), s.Size()) {
		for j, pixel := range pixels {
			rows[0][j] = min(image[pixel]-1, last) // 0 wraps round
		}
		rows = rows[1:]
	}
}

func (b byteBlock) count(counts levelCounts, c *scorer, runs []kernel.Run, width int) {
	all := (*[256][blockSize]uint32)(counts[:256])
	for _, run := range runs {
		for _, image := range c.order[run.Start:][:run.Len] {
			for j, place := range b[image][:width] {
				all[place][j]++
			}
		}
	}
}

// scoreSmall goes through a group a second time to collect its counts, since most levels do not occur in it.
func (b byteBlock) scoreSmall(c *scorer, width int) {
	sums, all, table := &c.sums, (*[256][blockSize]uint32)(c.counts[:256]), (*kernel.Lookup)(c.logs.of)
	for _, runs := range [][]kernel.Run{c.small, c.medium} {
		for i, run := range runs {
			b.count(c.counts, c, runs[i:i+1], width)
			for _, image := range c.order[run.Start:][:run.Len] {
				for j, place := range b[image][:width] {
					sums[j] += table[uint8(all[place][j])]
					all[place][j] = 0
				}
			}
		}
	}
}
