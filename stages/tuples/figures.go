package tuples

import (
	"context"
	"fmt"
	"image/color"
	"slices"
	"strconv"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/draw"
)

// Figures is the stage `tuple-figures`.
var Figures = TakesTuples("tuples", stages.Define("tuple-figures",
	"Draws each round's best tuple, its commonest states, and how the rounds share out the pixels.", drawTuples))

type figuresIn struct {
	Images *stages.Images `xp:"images" doc:"what to count, usually the sample that was searched"`
	Tuples *stages.Table  `xp:"tuples" doc:"from a tuples stage; a round whose best alignment is not above 0 is left out"`
	Top    int            `xp:"top" default:"20" min:"1" doc:"how many states to draw of each tuple; ties go to the higher state"`
}

type figuresOut struct {
	Figure *stages.Figure `xp:"figure" doc:"a set: partition, its key rounds, and for each round N, overlay-N and states-N"`
}

func drawTuples(ctx context.Context, w *stages.Work, in figuresIn) (figuresOut, error) {
	if in.Images.Count == 0 {
		return figuresOut{}, stages.BadSetting("images", "there are no images to draw the tuples over")
	}
	sample, err := imageVariables("images", in.Images)
	if err != nil {
		return figuresOut{}, err
	}
	rounds, err := winners(in.Tuples, sample)
	if err != nil {
		return figuresOut{}, err
	}
	for _, r := range rounds {
		if r.empty {
			w.Note("round %d is not drawn, since its best tuple is no more aligned than shuffled pixels are", r.round)
		}
	}
	rounds = slices.DeleteFunc(rounds, func(r winner) bool { return r.empty })
	if err := census(ctx, w, in.Images, rounds, in.Top); err != nil {
		return figuresOut{}, err
	}
	everything := &state{count: in.Images.Count} // all images share the empty tuple's one state
	w.Expect(in.Images.Count)
	if err := averageStates(ctx, w, in.Images, nil, []*state{everything}); err != nil {
		return figuresOut{}, err
	}
	a := artist{in.Images, everything.mean}
	drawings := []drawing{a.partition(rounds), a.key(rounds)}
	for _, r := range rounds {
		drawings = append(drawings, a.overlay(r), a.states(r))
	}
	pictures := make([]stages.Picture, len(drawings))
	err = w.Each(ctx, len(drawings), 1, func(_, i, _ int) (err error) {
		pictures[i], err = drawings[i].sheet.Picture(drawings[i].name)
		pictures[i].Caption = drawings[i].caption
		return err
	})
	return figuresOut{stages.NewFigure(pictures...)}, err
}

type drawing struct {
	name, caption string
	sheet         draw.Sheet
}

// artist draws tuples over the mean of a sample.
type artist struct {
	*stages.Images
	mean []float64
}

func (a artist) grey(pixels []float64) draw.Tile {
	return draw.Grey(pixels, a.Height, a.Width, float64(a.Levels-1)).Within(a.Mask())
}

func (a artist) paint(tile draw.Tile, pixels []int, colour color.RGBA) draw.Tile {
	for _, pixel := range pixels {
		tile.Set(pixel/a.Width, pixel%a.Width, colour)
	}
	return tile
}

// series lays tiles out in a strip, unless they are so wide that it would leave them too small to read.
func (a artist) series(tiles []draw.Tile) draw.Sheet {
	sheet := draw.Grid(tiles...)
	if a.Width > 3*a.Height {
		sheet.Columns = 5
	}
	return sheet
}

func (a artist) overlay(r winner) drawing {
	return drawing{
		name:    fmt.Sprintf("overlay-%d", r.round),
		caption: fmt.Sprintf("The best tuple of round %d, in white over the mean image.", r.round),
		sheet:   draw.Grid(a.paint(a.grey(a.mean), r.pixels, draw.White)),
	}
}

func (a artist) states(r winner) drawing {
	tiles := make([]draw.Tile, len(r.states))
	for i, s := range r.states {
		tiles[i] = a.grey(s.mean).Captioned(strconv.Itoa(s.count))
	}
	return drawing{
		name: fmt.Sprintf("states-%d", r.round),
		caption: fmt.Sprintf(
			"The commonest states of round %d's best tuple: the mean of the images in each, and their number.",
			r.round),
		sheet: a.series(tiles),
	}
}

func (a artist) partition(rounds []winner) drawing {
	tile := a.grey(a.mean)
	for i, r := range rounds {
		a.paint(tile, r.pixels, draw.Distinct(i))
	}
	return drawing{
		name:    "partition",
		caption: "The best tuple of each round in a colour of its own. Pixels that no round took show the mean image.",
		sheet:   draw.Grid(tile),
	}
}

func (a artist) key(rounds []winner) drawing {
	tiles := make([]draw.Tile, len(rounds))
	for i, r := range rounds {
		tiles[i] = a.paint(a.grey(a.mean), r.pixels, draw.Distinct(i)).Captioned(fmt.Sprintf("round %d", r.round))
	}
	return drawing{
		name:    "rounds",
		caption: "The best tuple of each round, in its colour of the partition.",
		sheet:   a.series(tiles),
	}
}
