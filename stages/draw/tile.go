// Package draw lays out small pictures, enlarged and captioned, as figures.
//
// Make a [Tile] of each picture, put the tiles on a [Sheet], and encode that:
//
//	mean := draw.Image(means, 0)
//	mean.Set(4, 7, draw.White)
//	picture, err := draw.Grid(mean).Picture("overlay")
//
//	picture, err = draw.Sheet{Rows: []draw.Row{
//		{Label: "before", Tiles: draw.Images(before, 25)},
//		{Label: "after", Tiles: draw.Images(after, 25)},
//	}}.Picture("both")
//
// Rows and columns of pixels count from 0 here.
package draw

import (
	"image"
	"image/color"
	imagedraw "image/draw"
	"math"

	"github.com/xp/xp/stages"
)

// Tile is one small picture, before it is enlarged. Copies share their pixels. The zero Tile leaves a gap on a sheet.
type Tile struct {
	Caption string // drawn underneath; it may have several lines
	// Strokes, unless nil, is the same picture as lines on white, the first lowest. Vector forms draw it instead of the
	// pixels.
	Strokes []Stroke

	pixels *image.RGBA
	marks  []mark
}

// Stroke is a straight line with square ends. Its lengths are in the tile's pixels.
type Stroke struct {
	From, To Point
	Width    float64
	Colour   color.RGBA
}

// Point is a place in a tile, from its top left corner.
type Point struct{ X, Y float64 }

type mark struct {
	row, column int
	colour      color.RGBA
}

// Painted returns a tile whose pixel i, counting row by row, has the colour paint(i).
func Painted(height, width int, paint func(i int) color.RGBA) Tile {
	pixels := image.NewRGBA(image.Rect(0, 0, width, height))
	for i := range height * width {
		c := paint(i)
		*(*[4]uint8)(pixels.Pix[4*i:]) = [4]uint8{c.R, c.G, c.B, 255}
	}
	return Tile{pixels: pixels}
}

// Grey returns a tile in which 0 is black and the value white is white.
func Grey[P uint8 | float32 | float64](pixels []P, height, width int, white float64) Tile {
	return Painted(height, width, func(i int) color.RGBA { return Shade(float64(pixels[i]) / white) })
}

// Signed returns a tile in which 0 is white, limit is black and −limit is red. With a limit of 0 it takes the tile's
// own [Largest]; give several tiles one limit to compare them.
func Signed[P float32 | float64](values []P, height, width int, limit float64) Tile {
	if limit == 0 {
		limit = Largest(values)
	}
	return Painted(height, width, func(i int) color.RGBA {
		value := float64(values[i]) / limit
		if value < 0 {
			return Mix(White, Red, -value)
		}
		return Mix(White, Black, value)
	})
}

// Largest returns the largest finite magnitude among values.
func Largest[P float32 | float64](values []P) (largest float64) {
	for _, value := range values {
		if size := math.Abs(float64(value)); size > largest && !math.IsInf(size, 0) {
			largest = size
		}
	}
	return largest
}

// Image returns image i in grey, with its highest level white. One that is signed is drawn as by [Signed].
func Image(images *stages.Images, i int) Tile {
	pixels := images.ReadFloats(nil, i, i+1)
	if images.IsSigned() {
		return Signed(pixels, images.Height, images.Width, 0).Within(images.Mask())
	}
	return Grey(pixels, images.Height, images.Width, float64(images.Levels-1)).Within(images.Mask())
}

// Within paints the pixels outside a shape as [Absent], and returns the tile.
func (t Tile) Within(mask stages.Mask) Tile {
	_, width := t.Size()
	for pixel, inside := range mask {
		if !inside {
			t.Set(pixel/width, pixel%width, Absent)
		}
	}
	return t
}

// Images returns the first take images, or all that there are.
func Images(images *stages.Images, take int) []Tile {
	tiles := make([]Tile, min(take, images.Count))
	for i := range tiles {
		tiles[i] = Image(images, i)
	}
	return tiles
}

// Photo returns a tile of any picture, laid over white and shrunk by a whole factor.
func Photo(picture image.Image, factor int) Tile {
	bounds := picture.Bounds()
	full := blank(bounds.Dx(), bounds.Dy())
	imagedraw.Draw(full, full.Rect, picture, bounds.Min, imagedraw.Over)
	if factor <= 1 {
		return Tile{pixels: full}
	}
	height, width := (bounds.Dy()+factor-1)/factor, (bounds.Dx()+factor-1)/factor
	return Painted(height, width, func(i int) color.RGBA {
		block := image.Rect(0, 0, factor, factor).Add(image.Pt(i%width, i/width).Mul(factor)).Intersect(full.Rect)
		var r, g, b int
		for y := block.Min.Y; y < block.Max.Y; y++ {
			for line := full.Pix[full.PixOffset(block.Min.X, y):][:4*block.Dx()]; len(line) > 0; line = line[4:] {
				r, g, b = r+int(line[0]), g+int(line[1]), b+int(line[2])
			}
		}
		n := block.Dx() * block.Dy()
		return color.RGBA{uint8(r / n), uint8(g / n), uint8(b / n), 255}
	})
}

// Size returns the tile's height and width.
func (t Tile) Size() (height, width int) {
	if t.pixels == nil {
		return 0, 0
	}
	return t.pixels.Rect.Dy(), t.pixels.Rect.Dx()
}

// At returns the colour of one pixel.
func (t Tile) At(row, column int) color.RGBA { return t.pixels.RGBAAt(column, row) }

// Set paints one pixel.
func (t Tile) Set(row, column int, colour color.RGBA) { t.pixels.SetRGBA(column, row, colour) }

// Mark outlines one pixel, so that its own shade still shows.
func (t *Tile) Mark(row, column int, colour color.RGBA) {
	t.marks = append(t.marks[:len(t.marks):len(t.marks)], mark{row, column, colour})
}

// Captioned returns the tile with that caption.
func (t Tile) Captioned(caption string) Tile {
	t.Caption = caption
	return t
}
