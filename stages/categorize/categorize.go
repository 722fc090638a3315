package categorize

import (
	"context"
	"fmt"
	"slices"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/internal/features"
)

// Categorize is the stage `categorize`.
var Categorize = stages.Define("categorize", "Sorts patches, in order, into categories of similar ones, "+
	"and gives each category's weighted average as its prototype.", categorize)

type categorizeIn struct {
	Images    stages.Value `xp:"images,first" accepts:"images,array" doc:"the patches, usually from ngrams, or features; their order matters"`
	Threshold float64      `xp:"threshold" min:"0" max:"1" doc:"the least similarity at which a patch joins a category; a higher one gives more categories, and takes longer"`
}

type categorizeOut struct {
	Prototypes *stages.Images           `xp:"prototypes" doc:"each category's sum, scaled so that its largest pixel is 255"`
	Skipped    int                      `xp:"skipped" doc:"how many patches were all zero, and so joined no category"`
	Categories stages.Rows[categoryRow] `xp:"categories" doc:"each category's number of members, in the order of the prototypes"`
}

type categoryRow struct {
	Category int `xp:"category"`
	Members  int `xp:"members"`
}

// white is the brightest pixel of a prototype or a transformed image.
const white = 255

// worthThreads is the number of shares in an index from which a [lookahead] saves more than it costs.
const worthThreads = 48 << 10

func categorize(ctx context.Context, w *stages.Work, in categorizeIn) (categorizeOut, error) {
	patches, err := features.AsImages(ctx, w, "images", in.Images)
	if err != nil {
		return categorizeOut{}, err
	}
	c, err := learn(ctx, w, patches, in.Threshold, worthThreads)
	if err != nil {
		return categorizeOut{}, err
	}
	if c.count() == 0 {
		w.Note("there are no categories, since there is no patch that is not all zero")
	}
	shape := stages.Shape{Count: c.count(), Height: c.index.height, Width: c.index.width, Levels: white + 1}
	mask := patches.Mask()
	signsApart := shape.Height > patches.Height
	if signsApart {
		mask = slices.Concat(mask, mask)
	}
	pixels, err := c.intoPrototypes(ctx, w)
	if err != nil {
		return categorizeOut{}, err
	}
	prototypes := stages.NewImages(shape, pixels).WithMask(mask).WithSigned(signsApart)
	out := categorizeOut{Prototypes: prototypes, Skipped: c.skipped}
	for k, members := range c.members {
		out.Categories = append(out.Categories, categoryRow{k, members})
	}
	return out, nil
}

// learn categorizes patches, on several threads once the index holds aheadFrom shares.
func learn(
	ctx context.Context, w *stages.Work, patches *stages.Images, threshold float64, aheadFrom int,
) (*categories, error) {
	reader := newPatchReader(patches)
	p := choosePooling(reader.shape(), reader.readAfresh)
	if err := w.Reserve(ctx, "the patches to compare", 2*panelWidth*float64(p.pools())); err != nil {
		return nil, err
	}
	c := newCategories(p, threshold, patches.Count)
	ahead := newLookahead(c, w.Threads())
	batch := max(2, min(256, 1<<20/max(1, p.size()))) // some megabytes at most
	queries, buffers := make([]query, batch), make([][]float64, batch)
	readers := slices.Repeat([]patchReader{reader}, w.Threads())
	// prepare makes some queries stand for the patches from first on.
	prepare := func(worker, from, to, first int) {
		for i := from; i < to; i++ {
			queries[i].prepare(p, readers[worker].read(&buffers[i], first+i-from))
		}
	}
	w.Expect(patches.Count)
	for first := 0; first < patches.Count; first += batch {
		before := c.count()
		count := min(batch, patches.Count-first)
		if before*p.pools() >= aheadFrom {
			err := ahead.takeAll(ctx, w, queries[:count], func(worker, from, to int) {
				prepare(worker, from, to, first+from)
			})
			if err != nil {
				return nil, err
			}
		} else {
			for done := 0; done < count; done += 2 {
				two := min(2, count-done)
				prepare(0, 0, two, first+done)
				c.takeTwo(queries[:two])
			}
		}
		// A category is held in the index, and as a sum, which takes three times its room while the sums move.
		if err := w.Reserve(ctx, "the categories", float64(c.count()-before)*float64(30*p.size()+300)); err != nil {
			return nil, fmt.Errorf("%w; lower the threshold, or give fewer patches", err)
		}
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		w.Advance(count)
	}
	return c, nil
}
