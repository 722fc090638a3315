package draw

import (
	"bytes"
	"image"
	"image/color"
	"image/png"
	"math"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/xp/xp/stages"
)

func plain(height, width int, colour color.RGBA) Tile {
	return Painted(height, width, func(int) color.RGBA { return colour })
}

func render(t *testing.T, s Sheet) *image.RGBA {
	t.Helper()
	page, err := s.Render()
	if err != nil {
		t.Fatal(err)
	}
	return page
}

// find returns how many pixels have a colour, and the rectangle round them.
func find(page *image.RGBA, colour color.RGBA) (count int, bounds image.Rectangle) {
	for y := range page.Rect.Dy() {
		for x := range page.Rect.Dx() {
			if page.RGBAAt(x, y) == colour {
				count, bounds = count+1, bounds.Union(image.Rect(x, y, x+1, y+1))
			}
		}
	}
	return count, bounds
}

func TestColours(t *testing.T) {
	levels := stages.NewImages(stages.Shape{Count: 1, Height: 1, Width: 4, Levels: 4}, []uint8{0, 1, 2, 3})
	grey := func(v uint8) color.RGBA { return color.RGBA{v, v, v, 255} }
	for name, c := range map[string]struct {
		tile Tile
		want [4]color.RGBA
	}{
		"levels":     {Image(levels, 0), [4]color.RGBA{Black, grey(85), grey(170), White}},
		"beyond":     {Grey([]float64{-1, 2, math.NaN(), math.Inf(1)}, 1, 4, 1), [4]color.RGBA{Black, White, Black, White}},
		"signed":     {Signed([]float32{0, 4, -4, -2}, 1, 4, 0), [4]color.RGBA{White, Black, Red, {255, 128, 128, 255}}},
		"limit":      {Signed([]float64{0, 4, 16, -16}, 1, 4, 8), [4]color.RGBA{White, grey(128), Black, Red}},
		"blank":      {Signed(make([]float64, 4), 1, 4, 0), [4]color.RGBA{White, White, White, White}},
		"not finite": {Signed([]float64{math.NaN(), math.Inf(-1), 1, 0}, 1, 4, 0), [4]color.RGBA{White, Red, Black, White}},
	} {
		for i, want := range c.want {
			if got := c.tile.At(0, i); got != want {
				t.Errorf("%s: pixel %d is %v, want %v", name, i, got, want)
			}
		}
	}
}

func TestDistinctColoursAreDistinctAndNeverGrey(t *testing.T) {
	seen := map[color.RGBA]bool{}
	for i := range 200 {
		c := Distinct(i)
		if seen[c] || max(c.R, c.G, c.B)-min(c.R, c.G, c.B) < 60 {
			t.Errorf("colour %d is %v", i, c)
		}
		seen[c] = true
	}
}

func TestPixelsAreEnlargedWhole(t *testing.T) {
	for _, c := range []struct {
		height, width int
		want          image.Point
	}{{4, 6, image.Pt(5, 5)}, {1, 1, image.Pt(5, 5)}, {1, 30, image.Pt(5, 50)}, {30, 1, image.Pt(50, 5)}, {3, 1, image.Pt(5, 5)}} {
		tile := plain(c.height, c.width, Blue)
		tile.Set(c.height-1, c.width-1, Red)
		s := Grid(tile)
		s.Scale = 5
		page := render(t, s)
		count, bounds := find(page, Red)
		if bounds.Size() != c.want || count != c.want.X*c.want.Y ||
			bounds.Max != page.Rect.Max.Sub(image.Pt(margin+frame, margin+frame)) {
			t.Errorf("%d×%d: the last pixel is %v on a page of %v, want a size of %v", c.height, c.width, bounds,
				page.Rect, c.want)
		}
	}
}

func TestMarkLeavesThePixelVisible(t *testing.T) {
	tile := plain(3, 3, Black)
	tile.Set(1, 2, Blue)
	tile.Mark(1, 2, Red)
	page := render(t, Grid(tile))
	_, mark := find(page, Red)
	if _, pixel := find(page, Blue); pixel.Empty() || !pixel.In(mark.Inset(1)) {
		t.Errorf("the mark is %v and the pixel %v", mark, pixel)
	}
}

func TestAutomaticLayoutIsAboutAPage(t *testing.T) {
	for _, c := range []struct{ count, height, width, columns int }{
		{1, 10, 10, 1}, {25, 10, 10, 25}, {25, 1, 28, 25}, {100, 28, 28, 10}, {1238, 5, 5, 36}, {2000, 28, 28, 45}, {12, 300, 400, 3},
	} {
		tiles := make([]Tile, c.count)
		for i := range tiles {
			tiles[i] = plain(c.height, c.width, Black)
		}
		if l := Grid(tiles...).layOut(); l.columns != c.columns || l.width < 250 || l.width > 1700 || l.height > 1700 {
			t.Errorf("%+v: %d columns in %d×%d", c, l.columns, l.width, l.height)
		}
	}
}

// Text is drawn in greys, so a tile's colour survives only where nothing was drawn over it.
func TestNothingCoversATile(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		words := rapid.SampledFrom([]string{"", "7", "two\nlines", "X′ 漢\x00", strings.Repeat("long ", 100)})
		s := Sheet{
			Title:   words.Draw(r, "title"),
			Columns: rapid.IntRange(0, 4).Draw(r, "columns"),
			Scale:   rapid.IntRange(1, 3).Draw(r, "scale"),
		}
		want := 0
		for range rapid.IntRange(0, 3).Draw(r, "rows") {
			row := Row{Label: words.Draw(r, "label"), Tiles: []Tile{{}}}
			for range rapid.IntRange(0, 4).Draw(r, "tiles") {
				height, width := rapid.IntRange(2, 9).Draw(r, "height"), rapid.IntRange(2, 9).Draw(r, "width")
				row.Tiles = append(row.Tiles, plain(height, width, Red).Captioned(words.Draw(r, "caption")))
				want += height * width * s.Scale * s.Scale
			}
			s.Rows = append(s.Rows, row)
		}
		if got, _ := find(render(t, s), Red); got != want {
			r.Fatalf("%d of the tiles' %d pixels show", got, want)
		}
	})
}

func TestCaptionsStandBelowAndLabelsLeft(t *testing.T) {
	page := render(t, Grid(plain(4, 4, Red).Captioned("HH")))
	_, tile := find(page, Red)
	if _, text := find(page, Black); text.Empty() || text.Min.Y < tile.Max.Y {
		t.Errorf("the caption is at %v and the tile at %v", text, tile)
	}
	page = render(t, Sheet{Rows: []Row{{"HH", []Tile{plain(4, 4, Red)}}}})
	_, tile = find(page, Red)
	if _, text := find(page, Black); text.Empty() || text.Max.X > tile.Min.X {
		t.Errorf("the label is at %v and the tile at %v", text, tile)
	}
}

func TestHugePicturesAreRefused(t *testing.T) {
	for _, scale := range []int{3000, math.MaxInt} {
		s := Grid(plain(5, 5, Red))
		s.Scale = scale
		if _, err := s.Picture(""); err == nil || !strings.Contains(err.Error(), "smaller scale") {
			t.Errorf("scale %d: %v", scale, err)
		}
	}
}

func TestShortenKeepsBothEnds(t *testing.T) {
	for room, want := range map[int]string{0: "…", 5: "ab…fg", 6: "abc…fg", 7: "abcdefg"} {
		if got := Shorten("abcdefg", room, func(rune) int { return 1 }); got != want {
			t.Errorf("in %d: %q, want %q", room, got, want)
		}
	}
}

func TestPhotoAveragesBlocks(t *testing.T) {
	picture := image.NewNRGBA(image.Rect(5, 5, 8, 7)) // clear, which shows as white
	picture.Set(5, 5, Black)
	picture.Set(6, 6, Black)
	tile := Photo(picture, 2)
	if height, width := tile.Size(); height != 1 || width != 2 || tile.At(0, 0).G != 127 || tile.At(0, 1) != White {
		t.Errorf("got %d×%d: %v", height, width, tile.pixels.Pix)
	}
}

func TestPNGDecodesToTheSamePixels(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		colours := rapid.SampledFrom([]int{1, 2, 256, 257, 5000}).Draw(r, "colours")
		height := rapid.IntRange(1, 60).Draw(r, "height")
		width := rapid.IntRange(1, 60).Draw(r, "width")
		repeat := rapid.IntRange(1, 3).Draw(r, "repeat")
		used := map[int]bool{}
		page := Painted(height, width, func(i int) color.RGBA {
			n := (i/width/repeat*width + i%width) % colours
			used[n] = true
			return color.RGBA{uint8(n), uint8(n >> 8), uint8(n * 7), 255}
		}).pixels
		decoded, err := png.Decode(bytes.NewReader(EncodePNG(page)))
		if err != nil {
			r.Fatal(err)
		}
		if _, hasPalette := decoded.(*image.Paletted); hasPalette != (len(used) <= 256) {
			r.Fatalf("%d colours gave a %T", len(used), decoded)
		}
		if !bytes.Equal(Photo(decoded, 1).pixels.Pix, page.Pix) {
			r.Fatal("the pixels differ")
		}
	})
}
