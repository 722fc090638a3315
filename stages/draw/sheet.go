package draw

import (
	"fmt"
	"image"
	"image/color"

	"github.com/xp/xp/stages"
)

// Sheet is rows of tiles on white. Its zero settings choose for themselves.
type Sheet struct {
	Title   string
	Rows    []Row
	Columns int // the tiles on a line, after which a row wraps; by default up to 25 make a strip, and more a grid
	Scale   int // how many times each pixel is enlarged; an image one pixel high or wide becomes a thick band
}

// Row is tiles that begin a new line, with a label on their left.
type Row struct {
	Label string
	Tiles []Tile
}

// Grid returns a sheet of one unlabelled row.
func Grid(tiles ...Tile) Sheet { return Sheet{Rows: []Row{{Tiles: tiles}}} }

// The largest picture that viewers and browsers open with ease.
const (
	maxSide   = 30_000
	maxPixels = 64_000_000
)

// CheckRoom refuses a number of tiles that no sheet could hold, before they are made.
func CheckRoom(count, height, width int) error {
	const spacing = 2*frame + gap
	if float64(count)*float64(height+spacing)*float64(width+spacing) > maxPixels {
		return fmt.Errorf("%d images of %d×%d would make a picture of more than %d million pixels; draw fewer", count,
			height, width, maxPixels/1_000_000)
	}
	return nil
}

// Picture draws the sheet as a PNG. The name is empty for a figure's only picture. A sheet that is too large is
// refused.
func (s Sheet) Picture(name string) (stages.Picture, error) {
	page, err := s.Render()
	if err != nil {
		return stages.Picture{}, err
	}
	return stages.Picture{Name: name, PNG: EncodePNG(page)}, nil
}

// Figure returns the sheet as a figure of one picture.
func (s Sheet) Figure() (*stages.Figure, error) {
	picture, err := s.Picture("")
	if err != nil {
		return nil, err
	}
	return stages.NewFigure(picture), nil
}

// Render draws the sheet.
func (s Sheet) Render() (*image.RGBA, error) {
	arranged := s.Arrange()
	width, height := arranged.Size.X, arranged.Size.Y
	if width > maxSide || height > maxSide || width*height > maxPixels {
		return nil, fmt.Errorf(
			"the picture would be %d pixels wide and %d high, and the limit is %d a side and %d million in all; "+
				"draw fewer images, or at a smaller scale", width, height, maxSide, maxPixels/1_000_000)
	}
	return arranged.Render(), nil
}

// Render draws the page, whatever its size.
func (p Page) Render() *image.RGBA {
	page := blank(p.Size.X, p.Size.Y)
	for _, tile := range p.Tiles {
		tile.drawOn(page)
	}
	for _, line := range p.Lines {
		line.drawOn(page)
	}
	return page
}

// drawOn draws the tile enlarged, inside a thin frame.
func (t PlacedTile) drawOn(page *image.RGBA) {
	height, width := t.Size()
	inside := t.Inside
	cell := image.Pt(inside.Dx()/max(1, width), inside.Dy()/max(1, height))
	outline(page, inside.Inset(-frame), frame, FrameColour)
	for row := range height {
		top := inside.Min.Y + row*cell.Y
		line := page.Pix[page.PixOffset(inside.Min.X, top):][:4*inside.Dx()]
		widen(line, t.pixels.Pix[t.pixels.PixOffset(0, row):][:4*width], cell.X)
		for y := top + 1; y < top+cell.Y; y++ {
			copy(page.Pix[page.PixOffset(inside.Min.X, y):], line)
		}
	}
	for _, m := range t.marks {
		corner := inside.Min.Add(image.Pt(m.column*cell.X, m.row*cell.Y))
		outline(page, image.Rectangle{corner, corner.Add(cell)}, max(1, (min(cell.X, cell.Y)+5)/6), m.colour)
	}
}

// widen writes each pixel so many times.
func widen(dst, pixels []uint8, times int) {
	if times == 1 {
		copy(dst, pixels)
		return
	}
	for ; len(pixels) > 0; pixels = pixels[4:] {
		pixel := [4]uint8(pixels)
		for range times {
			*(*[4]uint8)(dst) = pixel
			dst = dst[4:]
		}
	}
}

func blank(width, height int) *image.RGBA {
	page := image.NewRGBA(image.Rect(0, 0, width, height))
	if len(page.Pix) > 0 {
		page.Pix[0] = 255
	}
	for done := 1; done < len(page.Pix); done *= 2 {
		copy(page.Pix[done:], page.Pix[:done])
	}
	return page
}

// outline draws the inner edge of r.
func outline(page *image.RGBA, r image.Rectangle, thickness int, colour color.RGBA) {
	for inset := range thickness {
		r := r.Inset(inset)
		for x := r.Min.X; x < r.Max.X; x++ {
			page.SetRGBA(x, r.Min.Y, colour)
			page.SetRGBA(x, r.Max.Y-1, colour)
		}
		for y := r.Min.Y; y < r.Max.Y; y++ {
			page.SetRGBA(r.Min.X, y, colour)
			page.SetRGBA(r.Max.X-1, y, colour)
		}
	}
}
