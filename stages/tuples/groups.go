package tuples

import (
	"math/bits"
	"slices"

	"github.com/xp/xp/stages/internal/kernel"
)

// groups sorts a sample's images by their state under a tuple.
type groups struct {
	order []uint32     // the images, with those of one state side by side; any that it lacks make one more group
	runs  []kernel.Run // the groups of two or more, as they come in order; an image alone adds nothing to a score
}

// groupsBytes is the most that groups take for each image.
const groupsBytes = 8

// oneGroup returns the groups of the empty tuple.
func oneGroup(count int) *groups {
	g := &groups{order: make([]uint32, count), runs: []kernel.Run{{Len: uint32(count)}}}
	for i := range g.order {
		g.order[i] = uint32(i)
	}
	return g
}

// byPixel makes g the groups of one pixel. It leaves out the commonest level, which in most images is most of the work.
func (g *groups) byPixel(s *sample, pixel int) {
	marginal := s.marginal(pixel)
	commonest := slices.Index(marginal, slices.Max(marginal))
	order := slices.Grow(g.order[:0], s.Count)
	g.runs = g.runs[:0]
	for level, count := range marginal {
		if level == commonest || count == 0 {
			continue
		}
		g.addRun(len(order), len(order)+int(count))
		for word := range s.words {
			for images := s.having(pixel, level, word); images != 0; images &= images - 1 {
				order = append(order, uint32(64*word+bits.TrailingZeros64(images)))
			}
		}
	}
	g.order = order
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
	g.order, g.runs = append(g.order[:0], parent.order...), g.runs[:0]
	for _, run := range parent.runs {
		start, end := int(run.Start), int(run.Start+run.Len)
		middle := start + partition(g.order[start:end], parent.order[start:end], column)
		g.addRun(start, middle)
		g.addRun(middle, end)
	}
}

// partition copies the images whose bit is clear to the front of dst and the others to its back, and returns where they meet.
// It writes each to both places, as a branch on the bit could not be predicted.
func partition(dst, images []uint32, column []uint64) int {
	front, back := 0, len(dst)-1
	for _, image := range images {
		set := int(column[image/64] >> (image % 64) & 1)
		dst[front], dst[back] = image, image
		front, back = front+1-set, back-set
	}
	return front
}

func (g *groups) addRun(start, end int) {
	if end-start > 1 {
		g.runs = append(g.runs, kernel.Run{Start: uint32(start), Len: uint32(end - start)})
	}
}
