package activebasis

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/draw"
	"github.com/xp/xp/stages/internal/slice"
	"github.com/xp/xp/stages/internal/vector"
)

// Sketches is the stage sketches.
var Sketches = stages.Define("sketches", "Draws active basis templates, and how they deform to fit their images.",
	sketches)

type sketchesIn struct {
	Templates *Templates     `xp:"templates" doc:"what to draw"`
	Images    *stages.Images `xp:"images" doc:"the images that the templates were learned from"`
	Take      int            `xp:"take" default:"1000" min:"1" doc:"the most templates on the sheet by score"`
	Rows      int            `xp:"rows" default:"30" min:"0" doc:"the most templates on the sheet of neighbours; 0 leaves that sheet out"`
	Neighbors int            `xp:"neighbors" default:"6" min:"1" doc:"the most images beside each template, the best first"`
	Scale     *int           `xp:"scale" min:"1" doc:"how many times each pixel is enlarged; by default to suit a page"`
}

type sketchesOut struct {
	ByScore   *stages.Figure `xp:"by_score" doc:"the templates from the highest total down"`
	Neighbors *stages.Figure `xp:"neighbors" doc:"a row for each template: itself, then each of its images beside the template as it deforms to fit it"`
}

func sketches(ctx context.Context, w *stages.Work, in sketchesIn) (out sketchesOut, err error) {
	t := in.Templates
	if in.Images.Count != t.source.Count || in.Images.Height != t.model.Height || in.Images.Width != t.model.Width ||
		sourceOf(in.Images).Checksum != t.source.Checksum {
		return out, stages.BadSetting("images",
			"these are not the %s of %d×%d that the templates were learned from; name the same images in both stages",
			stages.Counted(t.source.Count, "image"), t.model.Height, t.model.Width)
	}
	p := painter{in, newGabors(t.model.Settings)}
	tiles := float64(min(in.Take, len(t.list))) + float64(
		min(in.Rows, len(t.list)),
	)*float64(1+2*min(in.Neighbors, t.source.Count))
	if err := w.Reserve(ctx, "the sketches", 4*tiles*float64(in.Images.Size())); err != nil {
		return out, err
	}
	out.ByScore, err = p.byScore(ctx, w)
	if err == nil && in.Rows > 0 {
		out.Neighbors, err = p.withNeighbors(ctx, w)
	}
	return out, err
}

type painter struct {
	sketchesIn
	gabors []gabor
}

func (p painter) byScore(ctx context.Context, w *stages.Work) (*stages.Figure, error) {
	order := p.Templates.byTotal()
	tiles := make([]draw.Tile, min(p.Take, len(order)))
	err := w.Each(ctx, len(tiles), 8, func(_, from, to int) error {
		for i := from; i < to; i++ {
			t := p.Templates.list[order[i]]
			tiles[i] = p.tile(t.bars()).Captioned(fmt.Sprintf("%s\n%.1f", p.name(order[i]), t.total()))
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	sheet := draw.Grid(tiles...)
	sheet.Columns = 10
	if len(tiles) > 100 {
		sheet.Columns = 20
	}
	return p.figure(sheet, len(tiles))
}

func (p painter) withNeighbors(ctx context.Context, w *stages.Work) (*stages.Figure, error) {
	// Templates that were chosen or clustered keep their order. One for each image is a long list, whose best come
	// first.
	order := slice.UpTo(len(p.Templates.list))
	if p.Templates.origin == fromSeeds {
		order = p.Templates.byTotal()
	}
	order = order[:min(p.Rows, len(order))]
	shown := make([][]member, len(order))
	var images []int
	for r, i := range order {
		members := slices.Clone(p.Templates.list[i].Members)
		slices.SortStableFunc(members, func(a, b member) int { return cmp.Compare(b.Score, a.Score) })
		shown[r] = members[:min(p.Neighbors, len(members))]
		for _, m := range shown[r] {
			images = append(images, m.Image)
		}
	}
	slices.Sort(images)
	images = slices.Compact(images)
	f := newFeatures(p.Templates.model, len(images))
	if err := f.extract(ctx, w, p.Images, images); err != nil {
		return nil, err
	}

	sheet := draw.Sheet{Rows: make([]draw.Row, len(order)), Columns: 1 + 2*min(p.Neighbors, len(images))}
	err := w.Each(ctx, len(order), 1, func(_, r, _ int) error {
		t, row := p.Templates.list[order[r]], &sheet.Rows[r]
		row.Label = p.name(order[r]) + "\n" + stages.Counted(len(t.Members), "image")
		row.Tiles = []draw.Tile{p.tile(t.bars()).Captioned(fmt.Sprintf("total %.1f", t.total()))}
		for _, m := range shown[r] {
			i, _ := slices.BinarySearch(images, m.Image)
			row.Tiles = append(row.Tiles,
				draw.Image(p.Images, m.Image).Captioned(fmt.Sprint("image ", m.Image)),
				p.tile(f.deformedBars(t, i, m.match)).Captioned(fmt.Sprintf("%.1f", m.Score)))
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return p.figure(sheet, len(order))
}

func (p painter) tile(bars []bar) draw.Tile {
	m := p.Templates.model
	tile := draw.Grey(m.drawBars(p.gabors, bars), m.Height, m.Width, 255)
	tile.Strokes = m.strokes(bars)
	return tile
}

// name returns what the tables call template i.
func (p painter) name(i int) string {
	switch seed := p.Templates.list[i].Seed; {
	case p.Templates.origin == fromClusters:
		return fmt.Sprint("cluster ", i)
	case p.Templates.origin == fromLabels:
		return fmt.Sprint("label ", p.Templates.label(i))
	case p.Templates.origin == fromAll:
		return "template"
	case seed == noSeed:
		return fmt.Sprint("rank ", i+1)
	default:
		return fmt.Sprint("seed ", seed)
	}
}

// figure draws a sheet of that many templates, with a title if they are not all.
func (p painter) figure(sheet draw.Sheet, shown int) (*stages.Figure, error) {
	switch all := len(p.Templates.list); {
	case all == 0:
		sheet.Title = "There are no templates"
	case shown < all:
		sheet.Title = fmt.Sprintf("The first %d of %d templates", shown, all)
	}
	if p.Scale != nil {
		sheet.Scale = *p.Scale
	}
	return vector.Figure(sheet)
}
