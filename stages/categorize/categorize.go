package categorize

import (
	"context"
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

func categorize(ctx context.Context, w *stages.Work, in categorizeIn) (categorizeOut, error) {
	patches, err := features.AsImages(ctx, w, "images", in.Images)
	if err != nil {
		return categorizeOut{}, err
	}
	c, err := learn(ctx, w, patches, in.Threshold, quickest)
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
