package tuples

import (
	"cmp"
	"slices"

	"github.com/xp/xp/stages/internal/kernel"
	"github.com/xp/xp/stages/internal/slice"
)

// scorer works out Σ ln A! for a tuple grown by each candidate pixel. Summing the rows of a group of images gives its
// counts for a block of candidates together. One thread uses a scorer at a time.
type scorer struct {
	logs    logTable
	sample  *sample
	order   []uint32
	tallies []kernel.Tally

	// The groups, by how they are counted.
	small  []kernel.Run // their logarithms are summed in vectors
	medium []kernel.Run // their counts fit a byte
	large  []kernel.Run
	// Where it saves work the largest group is implied: its counts are the marginals, less those of the other large
	// groups and of the gaps between them.
	implied bool
	gaps    []kernel.Run

	sums          [blockSize]int64 // of the block in hand
	pieces        []kernel.Run
	counts, known levelCounts // counts is zero between uses
}

// batchTallies is how many tallies are made at a time. They stay in the processor's cache.
const batchTallies = 512

func newScorer(logs logTable, levels int) *scorer {
	return &scorer{
		logs:    logs,
		tallies: make([]kernel.Tally, batchTallies),
		counts:  make(levelCounts, levels, 256),
		known:   make(levelCounts, levels, 256),
	}
}

// score sets sums[i] for the tuple that has these groups grown by pixels[i], from i = from on.
// The pixels are those that the sample's blocks hold.
func (c *scorer) score(sums []int64, s *sample, g *groups, pixels []int, from int) {
	c.sample, c.order = s, g.order
	c.sortBySize(g.runs)
	c.implyLargest()
	for b := from / blockSize; b < wordsFor(len(pixels)); b++ {
		c.scoreBlock(s.blocks[b], blockOf(pixels, b))
		copy(blockOf(sums, b), c.sums[:])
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
	c.implied = len(c.large) > 0 && c.large[largest].Len > inGaps
	if c.implied {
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
	c.small, c.medium, c.large = slice.Resize(c.small, next[larger]), c.medium[:0], c.large[:0]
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

func (c *scorer) scoreBlock(b block, pixels []int) {
	c.sums = [blockSize]int64{}
	b.scoreSmall(c, len(pixels))
	sums, logs := &c.sums, c.logs.of
	clear(c.known)
	for i := range c.large {
		b.count(c.counts, c, c.large[i:i+1], len(pixels))
		for k := range c.counts {
			counts, known := &c.counts[k], &c.known[k]
			for j := range min(len(pixels), blockSize) {
				sums[j] += logs[counts[j]]
				known[j] += counts[j]
			}
		}
		clear(c.counts)
	}
	if c.implied {
		b.count(c.known, c, c.gaps, len(pixels))
		for j, pixel := range pixels {
			marginal := c.sample.marginal(pixel)
			sum := logs[marginal[0]-c.known[len(marginal)-1][j]]
			for k, count := range marginal[1:] {
				sum += logs[count-c.known[k][j]]
			}
			sums[j] += sum
		}
	}
}
