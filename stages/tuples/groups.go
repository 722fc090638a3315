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
	count := uint32(len(parent.order))
	g.order, g.marks, g.before = slice.Resize(g.order, len(parent.order)), slice.Resize(
		g.marks,
		len(column)+1,
	), slice.Resize(g.before, len(column)+1)
	if parent.inTurn {
		copy(g.marks, column)
	} else {
		kernel.PickBits(g.marks, column, parent.order)
	}
	kernel.Partition(g.order, parent.order, g.marks)

	// Both halves keep their neighbours, so a group's place follows from how many images before it went to the back.
	marks, before, total := g.marks, g.before, 0
	for word, mark := range marks {
		before[word], total = uint32(total), total+bits.OnesCount64(mark)
	}
	sentBack := func(i uint32) uint32 { return before[i/64] + uint32(bits.OnesCount64(marks[i/64]&(1<<(i%64)-1))) }
	runs, n := slice.Resize(g.runs, 2*len(parent.runs)), 0
	for _, run := range parent.runs {
		from, to := sentBack(run.Start), sentBack(run.Start+run.Len)
		front := kernel.Run{Start: run.Start - from, Len: run.Len - (to - from)}
		back := kernel.Run{Start: count - to, Len: to - from}
		for _, half := range [2]kernel.Run{front, back} {
			runs[n] = half
			if half.Len > 1 {
				n++
			}
		}
	}
	g.runs = runs[:n]
}
