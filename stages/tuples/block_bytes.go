package tuples

import (
	"slices"

	"github.com/xp/xp/stages/internal/kernel"
	"github.com/xp/xp/stages/internal/pack"
)

// byteRows has a byte for each pixel of each image: the place of its level in [levelCounts].
// It is counted a pixel at a time, at a cost that does not depend on the number of levels.
type byteRows struct {
	places []uint8
	width  int
}

func newByteRows(memory []uint64, width int) byteRows { return byteRows{pack.Raw(memory), width} }

func (b byteRows) row(image uint32) []uint8 {
	return b.places[int(image)*b.width:][:min(b.width, blockSize)]
}

func (b byteRows) fill(s *sample, pixels []int, from, to int, buffer *[]uint8) {
	rest, last := b.places[64*from*b.width:], uint8(s.Levels-1)
	for word := from; word < to; word++ {
		for image := range slices.Chunk(s.read(buffer, word), s.Size()) {
			for j, pixel := range pixels {
				rest[j] = min(image[pixel]-1, last) // 0 wraps round
			}
			rest = rest[b.width:]
		}
	}
}

func (b byteRows) count(counts levelCounts, c *scorer, runs []kernel.Run) {
	all := (*[256][blockSize]uint32)(counts[:256])
	for _, run := range runs {
		for _, image := range c.order[run.Start:][:run.Len] {
			for j, place := range b.row(image) {
				all[place][j]++
			}
		}
	}
}

// scoreSmall goes through a group a second time to collect its counts, since most levels do not occur in it.
func (b byteRows) scoreSmall(c *scorer) {
	sums, all, table := &c.sums, (*[256][blockSize]uint32)(c.counts[:256]), (*kernel.Lookup)(c.logs.of)
	for _, runs := range [][]kernel.Run{c.small, c.medium} {
		for i, run := range runs {
			b.count(c.counts, c, runs[i:i+1])
			for _, image := range c.order[run.Start:][:run.Len] {
				for j, place := range b.row(image) {
					sums[j] += table[uint8(all[place][j])]
					all[place][j] = 0
				}
			}
		}
	}
}
