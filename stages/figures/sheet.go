// Package figures has the stages that draw any study's values: sheet for images, and plot for tables.
package figures

import (
	"context"
	"errors"
	"slices"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/draw"
)

// Sheet draws images side by side.
var Sheet = stages.Define("sheet", "Draws images side by side, enlarged.", sheet)

type sheetIn struct {
	Images   stages.Value                  `xp:"images,optional" accepts:"images,array,figure" doc:"what to draw: images, an array with a tile shape, or a set of figures"`
	Rows     stages.Labelled[stages.Value] `xp:"rows,optional" accepts:"images,array,figure" doc:"instead of images, a map from each row's label to what it shows"`
	Take     *int                          `xp:"take" min:"1" doc:"how many to draw of each row or group, from the first; by default up to 2,000 in all"`
	Columns  *int                          `xp:"columns" min:"1" doc:"the tiles on a line; by default up to 25 make a strip, and more a grid"`
	Scale    *int                          `xp:"scale" min:"1" doc:"how many times each pixel is enlarged; by default enough to fill a page"`
	GroupBy  []stages.Expr[tileRow, any]   `xp:"group_by,optional" doc:"gives a labelled row to each value of this, or of a list of these; it sees index, label, name, pattern and pixel(row, column)"`
	Captions []stages.Expr[tileRow, any]   `xp:"captions,optional" doc:"what to write under each tile, or a list of lines; it sees the same as group_by"`
	Mark     [][]int                       `xp:"mark,optional" min:"1" doc:"pixels to outline in every tile, as [[row, column], …]"`
	Signed   *bool                         `xp:"signed" doc:"zero is white, positive black and negative red; by default only a sheet with an array on it is signed"`
	Contrast string                        `xp:"contrast" default:"tile" oneof:"tile,row" doc:"whether an array's colours span the values of each tile, or of its whole row"`
	Height   *int                          `xp:"height" min:"1" doc:"with width: the rows of a tile, for an array that has no tile shape; each row of the array is one tile"`
	Width    *int                          `xp:"width" min:"1" doc:"with height: the columns of such a tile"`
	Title    string                        `xp:"title,optional" doc:"written above the tiles"`
}

type figureOut struct {
	Figure *stages.Figure `xp:"figure" doc:"the picture"`
}

// What a sheet draws when take is not given.
const (
	defaultTiles   = 2000
	defaultPixels  = 4_000_000 // before they are enlarged
	defaultFigures = 100
)

func (in sheetIn) Check() error {
	switch {
	case in.Images == nil && len(in.Rows) == 0:
		return errors.New("sheet needs `images` or `rows`")
	case in.Images != nil && len(in.Rows) > 0:
		return stages.BadSetting("rows", "sheet takes `images` or `rows`, not both")
	case in.Height == nil && in.Width != nil:
		return stages.BadSetting("width", "width needs `height` too")
	case in.Width == nil && in.Height != nil:
		return stages.BadSetting("height", "height needs `width` too")
	case slices.ContainsFunc(in.Mark, func(pixel []int) bool { return len(pixel) != 2 }):
		return stages.BadSetting("mark",
			"mark is a list of pixels, each a row and a column, such as [[14, 13], [15, 13]]")
	}
	return nil
}

// shelf is one labelled row of a sheet: which of a source's items it shows.
type shelf struct {
	label  string
	source source
	items  []int // the first of them, as many as could be drawn
	count  int   // of them all
}

func sheet(ctx context.Context, w *stages.Work, in sheetIn) (figureOut, error) {
	if in.Images != nil {
		in.Rows = stages.Labelled[stages.Value]{{Value: in.Images}}
	}
	var shelves []shelf
	for _, row := range in.Rows {
		source, err := in.newSource(row.Value)
		if err != nil {
			return figureOut{}, err
		}
		more, err := in.fillShelves(ctx, w, row.Label, source)
		if err != nil {
			return figureOut{}, err
		}
		shelves = append(shelves, more...)
	}
	in.trim(w, shelves)

	page := draw.Sheet{Title: in.Title, Columns: valueOr(in.Columns, 0), Scale: valueOr(in.Scale, 0)}
	for _, s := range shelves {
		tiles, err := s.source.tiles(ctx, w, s.items)
		if err != nil {
			return figureOut{}, err
		}
		if err := in.annotate(tiles, s); err != nil {
			return figureOut{}, err
		}
		page.Rows = append(page.Rows, draw.Row{Label: s.label, Tiles: tiles})
	}
	figure, err := page.Figure()
	return figureOut{figure}, err
}

// trim shares the default limits out among the shelves, and says what is not drawn.
func (in sheetIn) trim(w *stages.Work, shelves []shelf) {
	var drawn, all int
	for i := range shelves {
		s := &shelves[i]
		if in.Take == nil {
			share := max(1, s.source.defaultTake()/len(shelves))
			s.items = s.items[:min(len(s.items), share)]
		}
		drawn += len(s.items)
		all += s.count
	}
	switch {
	case all == 0:
		w.Note("there are no images to draw")
	case in.Take == nil && drawn < all:
		w.Note("drew %d of %d images; set take to choose how many", drawn, all)
	}
}

// annotate adds the marks and captions.
func (in sheetIn) annotate(tiles []draw.Tile, s shelf) error {
	colour := draw.Red
	if in.signed() {
		colour = draw.Blue
	}
	describe := describer("captions", in.Captions, s.source)
	for t := range tiles {
		tile := &tiles[t]
		height, width := tile.Size()
		for _, pixel := range in.Mark {
			if pixel[0] > height || pixel[1] > width {
				return stages.BadSetting("mark", "%v", outsideTile(pixel[0], pixel[1], height, width))
			}
			tile.Mark(pixel[0]-1, pixel[1]-1, colour)
		}
		if len(in.Captions) > 0 {
			lines, err := describe(s.items[t])
			if err != nil {
				return err
			}
			tile.Caption = joinCells(lines, "\n")
		}
	}
	return nil
}

func (in sheetIn) signed() bool {
	hasArray := slices.ContainsFunc(in.Rows, func(row stages.Entry[stages.Value]) bool {
		return row.Value.Type() == stages.ArrayType
	})
	return valueOr(in.Signed, hasArray)
}

func valueOr[T any](setting *T, otherwise T) T {
	if setting == nil {
		return otherwise
	}
	return *setting
}
