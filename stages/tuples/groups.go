package tuples

import (
	"math"
	"math/bits"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/internal/kernel"
	"github.com/xp/xp/stages/internal/slice"
)

// groups sorts a sample's images by their state under a tuple.
type groups struct {
	order  []uint32     // the images, with those of one state side by side
	runs   []kernel.Run // the groups of two or more; an image alone adds nothing to a score
	inTurn bool         // order is 0, 1, 2, …

	marks  []uint64 // scratch space of split
	before []uint32
}

// groupsBytes returns the most memory that the groups of a tuple of that size take.
func groupsBytes(shape stages.Shape, size int) int {
	runs := min(float64(shape.Count), math.Pow(float64(shape.Levels), float64(size)))
	return 4*shape.Count + 12*wordsFor(shape.Count) + 8*int(runs)
}

// oneGroup returns the groups of the empty tuple.
func oneGroup(count int) *groups {
	g := &groups{order: make([]uint32, count), runs: []kernel.Run{{Len: uint32(count)}}, inTurn: true}
	for i := range g.order {
		g.order[i] = uint32(i)
	}
	return g
}

// refine makes g the groups of parent split by the pixels, a bit of the level at a time. It overwrites spare.
func (g *groups) refine(parent, spare *groups, s *sample, pixels []int) {
	if len(pixels)*s.depth%2 == 0 {
		g, spare = spare, g // so that the last split lands in g
	}
	for _, pixel := range pixels {
		for bit := range s.depth {
			g.split(parent, s.column(pixel, bit))
			parent, g, spare = g, spare, g
		}
	}
}

// split makes g the groups of parent, each cut in two by a column of bits.
func (g *groups) split(parent *groups, column []uint64) {
	g.order = slice.Resize(g.order, len(parent.order))
	g.marks = slice.Resize(g.marks, len(column)+1)
	if parent.inTurn {
		copy(g.marks, column)
		kernel.Partition(g.order, parent.order, g.marks)
	} else {
		kernel.PartitionBy(g.order, parent.order, g.marks, column)
	}
	g.before = slice.Resize(g.before, len(g.marks))
	total := 0
	for word, mark := range g.marks {
		g.before[word] = uint32(total)
		total += bits.OnesCount64(mark)
	}
	g.splitRuns(parent.runs)
}

// splitRuns finds the two halves of each run. Both keep their neighbours, so a half's place follows from how many
// images before it went to the back.
func (g *groups) splitRuns(whole []kernel.Run) {
	marks, before, count := g.marks, g.before[:len(g.marks)], uint32(len(g.order))
	sentBack := func(i uint32) uint32 {
		return before[i/64] + uint32(bits.OnesCount64(marks[i/64]&(1<<(i%64)-1)))
	}
	runs, n := slice.Resize(g.runs, 2*len(whole)), 0
	keep := func(half kernel.Run) { // without a branch, which could not be foreseen
		runs[n] = half
		if half.Len > 1 {
			n++
		}
	}
	for _, run := range whole {
		from, to := sentBack(run.Start), sentBack(run.Start+run.Len)
		keep(kernel.Run{Start: run.Start - from, Len: run.Len - (to - from)})
		keep(kernel.Run{Start: count - to, Len: to - from})
	}
	g.runs = runs[:n]
}
