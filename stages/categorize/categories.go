package categorize

import (
	"context"

	"gonum.org/v1/gonum/floats"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/internal/kernel"
	"github.com/xp/xp/stages/internal/slice"
)

// categories is the state of average-categorize, after some patches.
type categories struct {
	index     *index // of sums
	threshold float64
	sums      []float64 // one after another
	members   []int
	skipped   int

	search search
	latest sketch // of the sum that changed last
}

// newCategories prepares for at most so many patches.
func newCategories(p pooling, threshold float64, patches int) *categories {
	const firstNumbers = 512 << 10 // enough for huge pages; a small job needs no more
	c := &categories{threshold: threshold}
	c.makeRoom(min(patches*p.size(), firstNumbers))
	c.index = &index{pooling: p, vector: func(_ *[]float64, k int) []float64 { return c.sum(k) }}
	c.search.index = c.index
	return c
}

func (c *categories) count() int { return len(c.members) }

func (c *categories) sum(k int) []float64 {
	size := c.index.size()
	return c.sums[k*size:][:size]
}

// makeRoom moves the sums to memory that holds so many numbers.
func (c *categories) makeRoom(numbers int) {
	room := slice.MakeLarge[float64](numbers)
	c.sums = room[:copy(room, c.sums)]
}

func (c *categories) addCategory() {
	size := c.index.size()
	if needed := len(c.sums) + size; needed > cap(c.sums) {
		c.makeRoom(2 * needed)
	}
	c.sums = append(c.sums, make([]float64, size)...)
	c.index.packed = c.sums
	c.members = append(c.members, 0)
}

// reset forgets every category.
func (c *categories) reset() {
	c.sums = c.sums[:0]
	c.members = c.members[:0]
	c.index.reset()
}

// wanted returns what a patch needs to know of the categories. One that is a tie short of counting as at the threshold
// still matters: if it comes first and ties with the best, it is chosen, and the patch begins a category.
func (c *categories) wanted() wanted { return wanted{few: 1, margin: tie, floor: c.threshold - 2*tie} }

// takeAll gives count patches from first on to their categories, in turn.
func (c *categories) takeAll(source *querySource, first, count int) {
	for done := 0; done < count; done += 2 {
		c.takeTwo(source.queriesFor(first+done, min(2, count-done)))
	}
}

// takeTwo gives one or two patches to their categories, in turn. The bounds of two cost little more than those of one,
// and the first patch changes only one of the second's.
func (c *categories) takeTwo(patches []query) {
	c.index.bound(patches)
	count := c.count()
	k := c.take(&patches[0])
	if len(patches) == 1 {
		return
	}
	if k == count {
		c.index.bound(patches[1:])
	} else if k >= 0 {
		patches[1].rebound(k, &c.latest)
	}
	c.take(&patches[1])
}

// take places a patch whose bounds are set.
func (c *categories) take(patch *query) int {
	return c.place(patch, c.search.shortlist(patch, c.wanted()))
}

// place adds a patch to the best category on its shortlist, or to a new one, and returns which. For a blank patch that
// is −1.
func (c *categories) place(patch *query, shortlist []match) int {
	if patch.blank() {
		c.skipped++
		return -1
	}
	chosen := c.choose(shortlist, c.count())
	if chosen.k == c.count() {
		c.addCategory()
	}
	c.add(chosen.k, chosen.similarity, patch)
	return chosen.k
}

// choose returns the category that a patch joins, with the similarity that is its weight there. If none on its
// shortlist is similar enough, it begins the category numbered next, with a weight of 1.
func (c *categories) choose(shortlist []match, next int) match {
	if first := rank(shortlist, 1); len(first) > 0 && first[0].similarity >= c.threshold-tie {
		return first[0]
	}
	return match{next, 1}
}

// add makes a patch a member of category k.
func (c *categories) add(k int, weight float64, patch *query) {
	kernel.AddScaled(c.sum(k), weight, patch.vector)
	c.members[k]++
	c.latest.draw(c.index.pooling, c.sum(k))
	c.index.set(k, &c.latest)
}

// intoPrototypes scales each sum so that its largest entry is white, and returns them all. That is the end of c.
func (c *categories) intoPrototypes(ctx context.Context, w *stages.Work) ([]float64, error) {
	return c.sums, w.Each(ctx, c.count(), together, func(_, from, to int) error {
		for k := from; k < to; k++ {
			sum := c.sum(k)
			largest := floats.Max(sum)
			for i, value := range sum {
				sum[i] = value / largest * white
			}
		}
		return nil
	})
}
