package tuples

import (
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
	// One group may be implied: its counts are the marginals less those of the large groups and of the gaps between them.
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

// begin turns to the tuple that has these groups.
func (c *scorer) begin(s *sample, g *groups) {
	c.sample, c.order = s, g.order
	c.sortBySize(g.runs)

	inLarge, largest := 0, 0
	c.gaps = c.gaps[:0]
	end := uint32(0)
	for i, run := range c.large {
		c.gaps = append(c.gaps, kernel.Run{Start: end, Len: run.Start - end})
		end, inLarge = run.Start+run.Len, inLarge+int(run.Len)
		if run.Len > c.large[largest].Len {
			largest = i
		}
	}
	c.gaps = append(c.gaps, kernel.Run{Start: end, Len: uint32(len(g.order)) - end})

	c.implied = len(g.order) < s.Count
	if !c.implied && len(c.large) > 0 && int(c.large[largest].Len) > s.Count-inLarge {
		c.implied, c.large = true, slices.Delete(c.large, largest, largest+1)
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

// score returns Σ ln A! for each of the pixels of block b.
func (c *scorer) score(b int, pixels []int) (sums [blockSize]int64) {
	rows, levels, table := c.sample.block(b), c.sample.Levels, (*kernel.Lookup)(c.logs.of)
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
