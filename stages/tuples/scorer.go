package tuples

import (
	"cmp"
	"encoding/binary"
	"slices"

	"github.com/xp/xp/stages/internal/kernel"
)

// scorer works out Σ ln A! for a tuple grown by each candidate pixel. Summing the rows of a group of images gives its counts
// for a block of candidates together. One thread uses a scorer at a time.
type scorer struct {
	logs    logFactorials
	sample  *sample
	order   []uint32
	tallies []kernel.Tally

	// The groups, by how they are counted.
	small  []kernel.Run // their logarithms are summed in vectors
	medium []kernel.Run // their counts fit a byte
	large  []kernel.Run
	// Where it saves work the largest group is implied: its counts are the marginals, less those of the other large groups
	// and of the gaps between them.
	implied bool
	gaps    []kernel.Run

	pieces        []kernel.Run
	counts, known [][blockSize]uint32 // [level − 1], with level 0 last, as in tallies
}

// batchTallies is how many tallies are made at a time. They stay in the processor's cache.
const batchTallies = 512

func newScorer(logs logFactorials, levels int) *scorer {
	return &scorer{
		logs:    logs,
		tallies: make([]kernel.Tally, max(batchTallies, 8*levels)),
		counts:  make([][blockSize]uint32, levels),
		known:   make([][blockSize]uint32, levels),
	}
}

// score sets sums[i] for the tuple that has these groups grown by pixels[i], from i = from on.
// The pixels are those that the sample's rows hold.
func (c *scorer) score(sums []int64, s *sample, g *groups, pixels []int, from int) {
	c.sample, c.order = s, g.order
	c.sortBySize(g.runs)
	c.implyLargest()
	for b := from / blockSize; b < wordsFor(len(pixels)); b++ {
		block := c.scoreBlock(s.block(b), blockOf(pixels, b))
		copy(blockOf(sums, b), block[:])
	}
}

// implyLargest leaves out the largest group, if it has more images than the gaps that must then be counted.
func (c *scorer) implyLargest() {
	slices.SortFunc(c.large, func(a, b kernel.Run) int { return cmp.Compare(a.Start, b.Start) })
	var end, inGaps uint32
	largest := 0
	c.gaps = c.gaps[:0]
	for i, run := range append(c.large, kernel.Run{Start: uint32(len(c.order))}) {
		c.gaps = append(c.gaps, kernel.Run{Start: end, Len: run.Start - end})
		end, inGaps = run.Start+run.Len, inGaps+run.Start-end
		if run.Len > 0 && run.Len > c.large[largest].Len {
			largest = i
		}
	}
	if c.implied = len(c.large) > 0 && c.large[largest].Len > inGaps; c.implied {
		c.large = slices.Delete(c.large, largest, largest+1)
	}
}

// sortBySize deals out the groups. Small ones go in order of size, so that the processor can foresee where each ends.
func (c *scorer) sortBySize(runs []kernel.Run) {
	const larger = kernel.SmallCount + 1
	var next [larger + 2]int
	for _, run := range runs {
		next[min(run.Len, larger)+1]++
	}
	for size := range larger {
		next[size+1] += next[size]
	}
	c.small, c.medium, c.large = resize(c.small, next[larger]), c.medium[:0], c.large[:0]
	for _, run := range runs {
		switch {
		case run.Len <= kernel.SmallCount:
			c.small[next[run.Len]] = run
			next[run.Len]++
		case run.Len <= kernel.LongestRun:
			c.medium = append(c.medium, run)
		default:
			c.large = append(c.large, run)
		}
	}
}

func (c *scorer) scoreBlock(rows []uint64, pixels []int) (sums [blockSize]int64) {
	levels, table := c.sample.Levels, (*kernel.Lookup)(c.logs.of)
	for batch := range slices.Chunk(c.small, len(c.tallies)/levels) {
		kernel.AddLogFactorials(&sums, c.tally(rows, batch), table, len(pixels))
	}
	for batch := range slices.Chunk(c.medium, len(c.tallies)/levels) {
		kernel.AddLookups(&sums, c.tally(rows, batch), table, len(pixels))
	}
	clear(c.known)
	for i := range c.large {
		clear(c.counts)
		c.count(c.counts, rows, c.large[i:i+1])
		for k := range c.counts {
			known := &c.known[k]
			for j, count := range c.counts[k][:len(pixels)] {
				sums[j] += c.logs.of[count]
				known[j] += count
			}
		}
	}
	if c.implied {
		c.count(c.known, rows, c.gaps)
		for j, pixel := range pixels {
			marginal := c.sample.marginal(pixel)
			sums[j] += c.logs.of[marginal[0]-c.known[levels-1][j]]
			for k, count := range marginal[1:] {
				sums[j] += c.logs.of[count-c.known[k][j]]
			}
		}
	}
	return sums
}

func (c *scorer) tally(rows []uint64, runs []kernel.Run) []kernel.Tally {
	kernel.CountFlags(c.tallies, rows, c.sample.Levels-1, c.order, runs)
	return c.tallies[:len(runs)*c.sample.Levels]
}

// count adds the rows of runs, of any length, to counts.
func (c *scorer) count(counts [][blockSize]uint32, rows []uint64, runs []kernel.Run) {
	c.pieces = c.pieces[:0]
	for _, run := range runs {
		for done := uint32(0); done < run.Len; done += kernel.LongestRun {
			c.pieces = append(c.pieces, kernel.Run{Start: run.Start + done, Len: min(kernel.LongestRun, run.Len-done)})
		}
	}
	for batch := range slices.Chunk(c.pieces, len(c.tallies)/len(counts)) {
		tallies := c.tally(rows, batch)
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

// resize returns a slice of length n, with any content, in the same memory if that is large enough.
func resize[T any](items []T, n int) []T { return slices.Grow(items[:0], n)[:n] }
