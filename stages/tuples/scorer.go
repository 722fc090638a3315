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
	tallies [2][]kernel.Tally // for each half of a block

	// The groups, by how they are counted.
	small  []kernel.Run // their logarithms are summed in vectors
	medium []kernel.Run // their counts fit a byte
	large  []kernel.Run
	// Where it saves work the largest group is implied: its counts are the marginals, less those of the other large
	// groups and of the gaps between them.
	implied bool
	gaps    []kernel.Run

	from, to int // the pixels of the block in hand whose sums are wanted
	sums     [blockSize]int64
	pieces   []kernel.Run
	counts   levelCounts // zero between uses
	rest     levelCounts // the marginals, less the large groups so far
}

// batchTallies is how many tallies are made at a time for half a block. They stay in the processor's cache.
const batchTallies = 512

func newScorer(logs logTable, levels int) *scorer {
	c := &scorer{logs: logs, counts: make(levelCounts, levels), rest: make(levelCounts, levels)}
	if levels > mostFlagLevels {
		c.counts = make(levelCounts, levels, 256) // so that a byte is always in range
		return c
	}
	for half := range c.tallies {
		c.tallies[half] = make([]kernel.Tally, batchTallies)
	}
	return c
}

// score sets sums[i] for the tuple that has these groups grown by pixel i of the sample's blocks, from i = from on.
func (c *scorer) score(sums []int64, s *sample, g *groups, from int) {
	c.sample, c.order = s, g.order
	c.sortBySize(g.runs)
	c.implyLargest()
	for i := from / blockSize; i < len(s.blocks); i++ {
		b := &s.blocks[i]
		c.from, c.to = max(0, from-i*blockSize), len(b.pixels)
		clear(c.sums[:])
		b.scoreSmall(c)
		if c.implied || len(c.large) > 0 {
			c.scoreLarge(b)
		}
		copy(sums[i*blockSize:], c.sums[:c.to])
	}
}

// half returns the sums of one half of the block in hand, and how many pixels it has.
func (c *scorer) half(half int) (sums *[64]int64, width int) {
	return (*[64]int64)(c.sums[64*half:]), min(64, c.to-64*half)
}

// implyLargest leaves out the largest group, if it has more images than the gaps that must then be counted.
func (c *scorer) implyLargest() {
	slices.SortFunc(c.large, func(a, b kernel.Run) int { return cmp.Compare(a.Start, b.Start) })
	var end, inGaps uint32
	largest := 0
	c.gaps = c.gaps[:0]
	for i, run := range append(c.large, kernel.Run{Start: uint32(len(c.order))}) {
		c.gaps = append(c.gaps, kernel.Run{Start: end, Len: run.Start - end})
		inGaps += run.Start - end
		end = run.Start + run.Len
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
	c.small = slice.Resize(c.small, next[larger])
	c.medium, c.large = c.medium[:0], c.large[:0]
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

func (c *scorer) scoreLarge(b *block) {
	copy(c.rest, b.marginals)
	sums, logs := c.sums[c.from:c.to], c.logs.of
	for i := range c.large {
		b.count(c.counts, c, c.large[i:i+1])
		for k := range c.counts {
			takeTerms(sums, logs, c.counts[k][c.from:], c.rest[k][c.from:])
		}
		clear(c.counts)
	}
	if c.implied {
		b.count(c.counts, c, c.gaps)
		for k := range c.counts {
			addRestTerms(sums, logs, c.counts[k][c.from:], c.rest[k][c.from:])
		}
		clear(c.counts)
	}
}

// takeTerms adds the term of each count to its sum, and takes the count from the rest.
//
//go:noinline
func takeTerms(sums, terms []int64, counts, rest []uint32) {
	rest = rest[:len(sums)]
	for j, count := range counts[:len(sums)] {
		sums[j] += terms[count]
		rest[j] -= count
	}
}

// addRestTerms adds to each sum the term of what its count leaves of the rest.
//
//go:noinline
func addRestTerms(sums, terms []int64, counts, rest []uint32) {
	rest = rest[:len(sums)]
	for j, count := range counts[:len(sums)] {
		sums[j] += terms[rest[j]-count]
	}
}
