package tuples

import (
	"encoding/binary"
	"iter"
	"slices"

	"github.com/xp/xp/stages/internal/kernel"
)

// flagBlock has a word for each image and each level but 0, whose flag j says that the block's pixel j has that level.
// Vectors count all the flags of a word at once.
type flagBlock []uint64

func (b flagBlock) fill(s *sample, word int, pixels []int, _ *[]uint8) {
	width := s.Levels - 1
	rows := b[64*word*width:]
	for k := range width {
		var square [64]uint64
		for j, pixel := range pixels {
			square[kernel.FlagBit(j)] = s.having(pixel, k+1, word)
		}
		transpose(&square)
		for i, flags := range &square {
			rows[i*width+k] = flags
		}
	}
}

// having returns a bit for each image of a word, set where the pixel has the level.
func (s *sample) having(pixel, level, word int) uint64 {
	match := s.present(word)
	for bit, at := 0, pixel*s.depth*s.words+word; bit < s.depth; bit, at = bit+1, at+s.words {
		match &= s.columns[at] ^ (uint64(level>>bit&1) - 1)
	}
	return match
}

// tallies yields, a batch at a time, a tally for each level of each run.
func (b flagBlock) tallies(c *scorer, runs []kernel.Run) iter.Seq[[]kernel.Tally] {
	return func(yield func([]kernel.Tally) bool) {
		levels := c.sample.Levels
		for batch := range slices.Chunk(runs, len(c.tallies)/levels) {
			kernel.CountFlags(c.tallies, b, levels-1, c.order, batch)
			if !yield(c.tallies[:len(batch)*levels]) {
				return
			}
		}
	}
}

func (b flagBlock) scoreSmall(c *scorer, width int) {
	sums, table := &c.sums, (*kernel.Lookup)(c.logs.of)
	for tallies := range b.tallies(c, c.small) {
		c.logs.addSmall(sums, tallies, table, width)
	}
	for tallies := range b.tallies(c, c.medium) {
		high := highFirst(tallies)
		kernel.AddLookups(sums, tallies[:high], table, width)
		c.logs.addSmall(sums, tallies[high:], table, width)
	}
}

// highFirst moves the tallies with a count above [kernel.SmallCount] to the front, and returns their number.
func highFirst(tallies []kernel.Tally) (high int) {
	for i := range tallies {
		eight := func(j int) uint64 { return binary.LittleEndian.Uint64(tallies[i][8*j:]) }
		all := eight(0) | eight(1) | eight(2) | eight(3) | eight(4) | eight(5) | eight(6) | eight(7)
		if all&^(kernel.SmallCount*everyByte) != 0 {
			tallies[high], tallies[i] = tallies[i], tallies[high]
			high++
		}
	}
	return high
}

func (b flagBlock) count(counts levelCounts, c *scorer, runs []kernel.Run, _ int) {
	c.pieces = c.pieces[:0]
	for _, run := range runs {
		for done := uint32(0); done < run.Len; done += kernel.LongestRun {
			c.pieces = append(c.pieces, kernel.Run{Start: run.Start + done, Len: min(kernel.LongestRun, run.Len-done)})
		}
	}
	for tallies := range b.tallies(c, c.pieces) {
		for k := range counts {
			addTallies(&counts[k], tallies[k:], len(counts))
		}
	}
}

// addTallies adds every step-th tally, 257 of them at most, to counts. It sums four counts to a word.
func addTallies(counts *[blockSize]uint32, tallies []kernel.Tally, step int) {
	const lowBytes = 0x00ff00ff00ff00ff
	for j := 0; j < blockSize; j += 8 {
		var even, odd uint64
		for i := 0; i < len(tallies); i += step {
			eight := binary.LittleEndian.Uint64(tallies[i][j:])
			even, odd = even+eight&lowBytes, odd+eight>>8&lowBytes
		}
		for k := j; k < j+8; k, even, odd = k+2, even>>16, odd>>16 {
			counts[k] += uint32(uint16(even))
			counts[k+1] += uint32(uint16(odd))
		}
	}
}
