package figures

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image/color"
	"image/png"
	"math"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/draw"
	"github.com/xp/xp/stages/internal/slice"
	"github.com/xp/xp/stages/internal/stats"
	"github.com/xp/xp/stages/internal/text"
)

// source is a value whose items a sheet can draw.
type source interface {
	count() int
	defaultTake() int // how many make a full sheet
	checkRoom(count int) error
	describe(i int, buffer *[]float64) tileRow // with its pattern only if there is a buffer for its pixels
	tiles(ctx context.Context, w *stages.Work, items []int) ([]draw.Tile, error)
}

func (in sheetIn) newSource(value stages.Value) (source, error) {
	switch value := value.(type) {
	case *stages.Images:
		return imageSource{tileShape: tileShape{value.Height, value.Width}, images: value, signed: in.signed()}, nil
	case *stages.Array:
		tile := value.Tile
		if in.Height != nil {
			tile.Height, tile.Width = *in.Height, *in.Width
			tile.Mask = nil
		}
		s := arraySource{
			tileShape:   tileShape{tile.Height, tile.Width},
			array:       value,
			mask:        tile.Mask,
			byColumn:    tile.ByColumn,
			signed:      in.signed(),
			oneContrast: in.Contrast == "row",
		}
		size := s.size()
		area := float64(tile.Height) * float64(tile.Width) // an int could overflow
		fits := tile.Mask != nil || area == float64(size)
		if !fits || size == 0 {
			return nil, fmt.Errorf(
				"to draw an array of %d×%d, give the sheet a height and a width that multiply to %d",
				value.Rows, value.Columns, size)
		}
		return s, nil
	}
	return figureSource(value.(*stages.Figure).Pictures), nil
}

type tileShape struct{ height, width int }

func (s tileShape) defaultTake() int {
	return max(1, min(defaultTiles, defaultPixels/max(1, s.height*s.width)))
}

func (s tileShape) checkRoom(count int) error {
	if err := draw.CheckRoom(count, s.height, s.width); err != nil {
		return stages.BadSetting("take", "%v", err)
	}
	return nil
}

// newTiles returns room for count tiles. It reserves the memory of their pixels, and of their place on the page.
func (s tileShape) newTiles(ctx context.Context, w *stages.Work, count int) ([]draw.Tile, error) {
	const pixelBytes = 8
	pixels := float64(count) * float64(s.height) * float64(s.width)
	return make([]draw.Tile, count), w.Reserve(ctx, "the sheet", pixelBytes*pixels)
}

type imageSource struct {
	tileShape
	images *stages.Images
	signed bool
}

func (s imageSource) count() int { return s.images.Count }

func (s imageSource) describe(i int, buffer *[]float64) tileRow {
	row := tileRow{Index: i, Label: s.images.Label(i), Name: s.images.Name(i)}
	row.Pixel = func(row, column int) (any, error) { return s.images.Pixel(i, row, column) }
	place := s.images.Place(i)
	row.Image = place.Image
	row.Top = place.Top + 1
	row.Left = place.Left + 1
	if buffer != nil {
		pixels := s.images.ReadFloats(buffer, i, i+1)
		if mask := s.images.Mask(); mask != nil {
			pixels = slice.Pick(pixels, mask.Pixels(len(pixels)))
		}
		row.Pattern = text.Pattern(pixels, s.images.Levels <= text.MostDigitLevels && !s.images.IsFloat())
	}
	return row
}

func (s imageSource) tiles(ctx context.Context, w *stages.Work, items []int) ([]draw.Tile, error) {
	tiles, err := s.newTiles(ctx, w, len(items))
	if err != nil {
		return nil, err
	}
	return tiles, w.Each(ctx, len(items), 256, func(_, from, to int) error {
		var buffer []float64
		for t := from; t < to; t++ {
			i := items[t]
			if s.signed && !s.images.IsSigned() {
				pixels := s.images.ReadFloats(&buffer, i, i+1)
				tiles[t] = draw.Signed(pixels, s.height, s.width, float64(s.images.Levels-1)).Within(s.images.Mask())
			} else {
				tiles[t] = draw.Image(s.images, i)
			}
		}
		return nil
	})
}

type arraySource struct {
	tileShape
	array                         *stages.Array
	mask                          stages.Mask // the pixels of a tile that the entries stand for
	byColumn, signed, oneContrast bool
}

func (s arraySource) count() int {
	if s.byColumn {
		return s.array.Columns
	}
	return s.array.Rows
}

func (s arraySource) size() int {
	if s.byColumn {
		return s.array.Rows
	}
	return s.array.Columns
}

func (s arraySource) at(i, pixel int) float64 {
	if s.byColumn {
		return s.array.At(pixel, i)
	}
	return s.array.At(i, pixel)
}

func (s arraySource) values(i int) []float64 {
	values := make([]float64, s.size())
	for pixel := range values {
		values[pixel] = s.at(i, pixel)
	}
	return values
}

// picture returns item i with a value for each pixel of its tile.
func (s arraySource) picture(i int) []float64 {
	picture := make([]float64, s.height*s.width)
	for entry, pixel := range s.mask.Pixels(len(picture)) {
		picture[pixel] = s.at(i, entry)
	}
	return picture
}

func (s arraySource) describe(i int, buffer *[]float64) tileRow {
	row := tileRow{Index: i, Pixel: func(row, column int) (any, error) {
		if row < 1 || row > s.height || column < 1 || column > s.width {
			return nil, outsideTile(row, column, s.height, s.width)
		}
		if s.mask != nil {
			return s.picture(i)[(row-1)*s.width+column-1], nil
		}
		return s.at(i, (row-1)*s.width+column-1), nil
	}}
	if !s.byColumn {
		row.Label = s.array.Labels.Cell(i)
	}
	if buffer != nil {
		row.Pattern = text.Pattern(s.values(i), false)
	}
	return row
}

func outsideTile(row, column, height, width int) error {
	return fmt.Errorf("pixel <%d,%d> is outside tiles of %d×%d; rows and columns count from 1",
		row, column, height, width)
}

func (s arraySource) tiles(ctx context.Context, w *stages.Work, items []int) ([]draw.Tile, error) {
	tiles, err := s.newTiles(ctx, w, len(items))
	if err != nil {
		return nil, err
	}
	low, high := s.span(items)
	for t, i := range items {
		if !s.oneContrast {
			low, high = s.span(items[t : t+1])
		}
		values := s.picture(i)
		if s.signed {
			tiles[t] = draw.Signed(values, s.height, s.width, max(-low, high, 0))
		} else {
			tiles[t] = draw.Painted(s.height, s.width, func(p int) color.RGBA {
				return draw.Shade((values[p] - low) / (high - low))
			})
		}
		tiles[t].Within(s.mask)
	}
	return tiles, ctx.Err()
}

// span returns the least and greatest finite values of the items.
func (s arraySource) span(items []int) (low, high float64) {
	low, high = math.Inf(1), math.Inf(-1)
	for _, i := range items {
		for pixel := range s.size() {
			if value := s.at(i, pixel); stats.Finite(value) {
				low, high = min(low, value), max(high, value)
			}
		}
	}
	return low, high
}

type figureSource []stages.Picture

func (s figureSource) count() int        { return len(s) }
func (figureSource) defaultTake() int    { return defaultFigures }
func (figureSource) checkRoom(int) error { return nil } // they shrink to fit

func (s figureSource) describe(i int, _ *[]float64) tileRow {
	noPixel := func(int, int) (any, error) { return nil, errors.New("a figure has no pixels to read") }
	return tileRow{Index: i, Name: s[i].Name, Pixel: noPixel}
}

// tiles shrinks the pictures, all by the same whole factor, until together they are the size of a large page.
func (s figureSource) tiles(ctx context.Context, w *stages.Work, items []int) ([]draw.Tile, error) {
	unreadable := func(i int) error {
		return fmt.Errorf("the figure %q has no PNG form that can be read, and a sheet needs one", s[i].Name)
	}
	var area, largest float64
	for _, i := range items {
		size, err := png.DecodeConfig(bytes.NewReader(s[i].PNG))
		if err != nil {
			return nil, unreadable(i)
		}
		pixels := float64(size.Width) * float64(size.Height)
		area += pixels
		largest = max(largest, pixels)
	}
	if err := w.Reserve(ctx, "the figures", 8*largest*float64(w.Threads())); err != nil {
		return nil, err
	}
	factor := int(math.Ceil(math.Sqrt(area / defaultPixels)))
	tiles := make([]draw.Tile, len(items))
	return tiles, w.Each(ctx, len(items), 1, func(_, t, _ int) error {
		picture, err := png.Decode(bytes.NewReader(s[items[t]].PNG))
		if err != nil {
			return unreadable(items[t])
		}
		tiles[t] = draw.Photo(picture, factor).Captioned(s[items[t]].Name)
		return nil
	})
}
