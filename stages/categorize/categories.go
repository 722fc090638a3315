package categorize

import (
	"context"

	"gonum.org/v1/gonum/floats"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/internal/kernel"
)

// categories is the state of average-categorize, after some patches.
type categories struct {
	index     *index // of sums
	threshold float64
	sums      [][]float64
	members   []int
	skipped   int

	search search
	latest sketch // of the sum that changed last
}

func newCategories(p pooling, threshold float64) *categories {
	c := &categories{threshold: threshold}
	c.index = &index{pooling: p, vector: func(_ *[]float64, k int) []float64 { return c.sums[k] }}
	c.search.index = c.index
	return c
}

// wanted returns what a patch needs to know of the categories. One that is a tie short of counting as at the threshold
// still matters: if it comes first and ties with the best, it is chosen, and the patch begins a category.
func (c *categories) wanted() wanted { return wanted{few: 1, margin: tie, floor: c.threshold - 2*tie} }

// takeTwo gives one or two patches to their categories, in turn. The bounds of two cost little more than those of one,
// and the first patch changes only one of the second's.
func (c *categories) takeTwo(patches []query) {
	c.index.bound(patches)
	count := len(c.sums)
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
	chosen := match{len(c.sums), 1}
	if first := rank(shortlist, 1); len(first) > 0 && first[0].similarity >= c.threshold-tie {
		chosen = first[0]
	} else {
		sum := make([]float64, len(patch.vector))
		clear(sum) // a new page that is read before it is written is faulted in twice
		c.sums = append(c.sums, sum)
		c.members = append(c.members, 0)
	}
	kernel.AddScaled(c.sums[chosen.k], chosen.similarity, patch.vector)
	c.members[chosen.k]++
	c.latest.draw(c.index.pooling, c.sums[chosen.k])
	c.index.set(chosen.k, &c.latest)
	return chosen.k
}

// prototypes returns each category's sum, scaled so that its largest entry is white.
func (c *categories) prototypes(ctx context.Context, w *stages.Work) ([]float64, error) {
	size := c.index.size()
	pixels := make([]float64, len(c.sums)*size)
	return pixels, w.Each(ctx, len(c.sums), together, func(_, from, to int) error {
		for k := from; k < to; k++ {
			prototype, largest := pixels[k*size:][:size], floats.Max(c.sums[k])
			for i, value := range c.sums[k] {
				prototype[i] = value / largest * white
			}
		}
		return nil
	})
}
