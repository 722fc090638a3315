package tuples

import (
	"encoding/binary"
	"slices"

	"github.com/xp/xp/stages/internal/kernel"
)

// flagRows has, for each image and each level but 0, a word for each half of the block. Flag j of the word says that
// the half's pixel j has that level. Vectors count all the flags of a level at once.
type flagRows struct {
	words  []uint64
	halves int // 1 if the block has no more than 64 pixels
}

func (b flagRows) fill(s *sample, pixels []int, from, to int, _ *[]uint8) {
	step := rowWords(s.Levels, len(pixels))
	for level := 1; level < s.Levels; level++ {
		for half := range b.halves {
			var squares [wordsEach][64]uint64
			for j, pixel := range pixels[64*half : min(64*half+64, len(pixels))] {
				s.findLevel(squares[:to-from], kernel.FlagBit(j), pixel, level, from)
			}
			at := 64*from*step + (level-1)*b.halves + half
			for i := range to - from {
				transpose(&squares[i])
				for _, flags := range &squares[i] {
					b.words[at] = flags
					at += step
				}
			}
		}
	}
}

// findLevel gives one row of each square a bit for each image of a word, from the first on, where the pixel has the
// level. That is not 0, so the bits beyond the last image stay clear.
func (s *sample) findLevel(squares [][64]uint64, row, pixel, level, first int) {
	for bit := range s.depth {
		flip := uint64(level>>bit&1) - 1
		for i, set := range s.column(pixel, bit)[first:][:len(squares)] {
			match := set ^ flip
			if bit > 0 {
				match &= squares[i][row&63]
			}
			squares[i][row&63] = match
		}
	}
}

// tally gives use, a batch of runs at a time and for each half of the block, a tally for each level of each run.
func (b flagRows) tally(c *scorer, runs []kernel.Run, use func(half int, batch []kernel.Run, tallies []kernel.Tally)) {
	levels := c.sample.Levels
	for batch := range slices.Chunk(runs, batchTallies/levels) {
		if b.halves == 1 {
			kernel.CountFlags(c.tallies[0], b.words, levels-1, c.order, batch)
		} else {
			kernel.CountWideFlags(c.tallies, b.words, levels-1, c.order, batch)
		}
		for half := c.from / 64; half < b.halves; half++ {
			use(half, batch, c.tallies[half][:len(batch)*levels])
		}
	}
}

func (b flagRows) scoreSmall(c *scorer) {
	table := (*kernel.Lookup)(c.logs.of)
	b.tally(c, c.small, func(half int, _ []kernel.Run, tallies []kernel.Tally) {
		sums, width := c.half(half)
		c.logs.addSmall(sums, tallies, table, width)
	})
	b.tally(c, c.medium, func(half int, batch []kernel.Run, tallies []kernel.Tally) {
		sums, width := c.half(half)
		if c.sample.Levels == 2 {
			c.logs.addSplits(sums, batch, tallies, width)
			return
		}
		high := highFirst(tallies)
		kernel.AddLookups(sums, tallies[:high], table, width)
		c.logs.addSmall(sums, tallies[high:], table, width)
	})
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

func (b flagRows) count(counts levelCounts, c *scorer, runs []kernel.Run) {
	const piece = 240 // fits a tally, and is a whole number of the kernels' steps
	c.pieces = c.pieces[:0]
	for _, run := range runs {
		for done := uint32(0); done < run.Len; done += piece {
			c.pieces = append(c.pieces, kernel.Run{Start: run.Start + done, Len: min(piece, run.Len-done)})
		}
	}
	b.tally(c, c.pieces, func(half int, _ []kernel.Run, tallies []kernel.Tally) {
		for k := range counts {
			kernel.AddTallies((*[64]uint32)(counts[k][64*half:]), tallies[k:], len(counts))
		}
	})
}
