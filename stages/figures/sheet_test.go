package figures

import (
	"bytes"
	"image"
	"image/png"
	"slices"
	"strings"
	"testing"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/draw"
)

// evaluated is an expression that a Go function evaluates.
func evaluated(f func(tileRow) any) []stages.Expr[tileRow, any] {
	return []stages.Expr[tileRow, any]{stages.Func(f)}
}

func columnsOfThree() *stages.Images {
	images := stages.NewImages(
		stages.Shape{Count: 4, Height: 3, Width: 1, Levels: 2},
		[]uint8{1, 1, 0, 0, 0, 1, 1, 1, 0, 0, 0, 0},
	)
	return images.WithLabels(stages.Labels{Codes: []int32{10, 9, 10, 10}}, []string{"a", "b", "c", "d"})
}

func runSheet(t *testing.T, in sheetIn) (file []byte, notes []string, err error) {
	if err := in.Check(); err != nil {
		return nil, nil, err
	}
	w := stages.NewWork(2)
	out, err := sheet(t.Context(), w, in)
	if err != nil {
		return nil, nil, err
	}
	return out.Figure.Pictures[0].PNG, w.Notes(), nil
}

func encoded(t *testing.T, s draw.Sheet) stages.Picture {
	picture, err := s.Picture("")
	if err != nil {
		t.Fatal(err)
	}
	return picture
}

func TestSheetDrawsWhatItIsAskedTo(t *testing.T) {
	images := columnsOfThree()
	tiles := draw.Images(images, 4)
	marked := draw.Image(images, 0)
	marked.Mark(2, 0, draw.Red)
	values := []float64{1, -2, 3, 8}
	array := &stages.Array{Rows: 2, Columns: 2, Doubles: values, Tile: stages.Tile{Height: 1, Width: 2}}
	transposed := &stages.Array{
		Rows:    2,
		Columns: 2,
		Singles: []float32{1, -2, 3, 8},
		Tile:    stages.Tile{Height: 1, Width: 2, ByColumn: true},
	}
	signed := func(limit float64, values ...float64) draw.Tile { return draw.Signed(values, 1, 2, limit) }
	stretched := draw.Grey([]float64{0, 1}, 1, 2, 1)
	view := stages.NewView(stages.Windows{Base: images, Stride: 1, Down: 3, Across: 1}, 1, 1)
	member := encoded(t, draw.Grid(tiles[0]))
	member.Name = "size=8"
	decoded, _ := png.Decode(bytes.NewReader(member.PNG))

	for name, c := range map[string]struct {
		in   sheetIn
		want draw.Sheet
	}{
		"all": {sheetIn{Images: images}, draw.Grid(tiles...)},
		"layout": {
			sheetIn{Images: images, Take: new(3), Columns: new(2), Scale: new(7), Title: "T"},
			draw.Sheet{Title: "T", Columns: 2, Scale: 7, Rows: []draw.Row{{Tiles: tiles[:3]}}},
		},
		"mark": {sheetIn{Images: images, Take: new(1), Mark: [][]int{{3, 1}}}, draw.Grid(marked)},
		"view": {sheetIn{Images: view}, draw.Grid(draw.Images(view, 12)...)},
		"captions": {
			sheetIn{Images: images, Take: new(1), Captions: slices.Concat(
				evaluated(func(r tileRow) any { return []any{r.Index, r.Label} }),
				evaluated(func(r tileRow) any { return r.Name }),
			)},
			draw.Grid(tiles[0].Captioned("0 10\na")),
		},
		"groups": {
			sheetIn{Images: images, Take: new(2), GroupBy: evaluated(func(r tileRow) any { return r.Label })},
			draw.Sheet{Rows: []draw.Row{
				{Label: "9", Tiles: tiles[1:2]},
				{Label: "10", Tiles: []draw.Tile{tiles[0], tiles[2]}},
			}},
		},
		"rows": {
			sheetIn{Take: new(1), Rows: stages.Labelled[stages.Value]{
				{Label: "M", Value: array}, {Label: "G", Value: transposed}, {Label: "X", Value: images},
			}},
			draw.Sheet{Rows: []draw.Row{
				{Label: "M", Tiles: []draw.Tile{signed(2, 1, -2)}}, {Label: "G", Tiles: []draw.Tile{signed(3, 1, 3)}},
				{Label: "X", Tiles: []draw.Tile{draw.Signed([]float64{1, 1, 0}, 3, 1, 1)}},
			}},
		},
		"one contrast": {sheetIn{Images: array, Contrast: "row"}, draw.Grid(signed(8, 1, -2), signed(8, 3, 8))},
		"grey array":   {sheetIn{Images: transposed, Signed: new(false)}, draw.Grid(stretched, stretched)},
		"given shape": {
			sheetIn{Images: &stages.Array{Rows: 1, Columns: 4, Doubles: values}, Height: new(2), Width: new(2)},
			draw.Grid(draw.Signed(values, 2, 2, 8)),
		},
		"figures": {
			sheetIn{Images: stages.NewFigure(member)},
			draw.Grid(draw.Photo(decoded, 1).Captioned("size=8")),
		},
	} {
		got, notes, err := runSheet(t, c.in)
		if err != nil || len(notes) > 0 || !bytes.Equal(got, encoded(t, c.want).PNG) {
			t.Errorf("%s: not the expected picture; error %v, notes %q", name, err, notes)
		}
	}
}

func TestPatternReadsThePixels(t *testing.T) {
	wide := stages.NewImages(stages.Shape{Count: 1, Height: 1, Width: 2, Levels: 256}, []uint8{7, 200})
	for want, images := range map[string]*stages.Images{"110": columnsOfThree(), "7 200": wide} {
		if got := (imageSource{images: images}).describe(0, new([]float64)).Pattern; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func blankImages(count, side int) *stages.Images {
	return stages.NewImages(
		stages.Shape{Count: count, Height: side, Width: side, Levels: 256},
		make([]uint8, count*side*side),
	)
}

func TestGroupsKeepTheirFirstItemsAcrossBlocks(t *testing.T) {
	in := sheetIn{Take: new(3), GroupBy: evaluated(func(r tileRow) any { return r.Index%5000 == 4999 })}
	shelves, err := in.fillShelves(t.Context(), stages.NewWork(3), "", imageSource{images: blankImages(20_000, 1)})
	if err != nil || len(shelves) != 2 {
		t.Fatal(shelves, err)
	}
	if rare := shelves[1]; rare.label != "true" || rare.count != 4 ||
		!slices.Equal(rare.items, []int{4999, 9999, 14_999}) {
		t.Errorf("got %q: %v of %d", rare.label, rare.items, rare.count)
	}
}

func TestSheetSaysWhatItLeavesOut(t *testing.T) {
	for count, want := range map[int]string{
		0:      "there are no images to draw",
		1238:   "",
		60_000: "drew 2000 of 60000 images; set take to choose how many",
	} {
		file, notes, err := runSheet(t, sheetIn{Images: blankImages(count, 5)})
		size, _, _ := image.DecodeConfig(bytes.NewReader(file))
		if err != nil || strings.Join(notes, "") != want || size.Width == 0 || size.Width > 1700 || size.Height > 1700 {
			t.Errorf("%d images: %d×%d, notes %q, error %v", count, size.Width, size.Height, notes, err)
		}
	}
}

func TestSheetRefuses(t *testing.T) {
	images := columnsOfThree()
	for want, in := range map[string]sheetIn{
		"needs `images`":     {},
		"not both":           {Images: images, Rows: stages.Labelled[stages.Value]{{Value: images}}},
		"needs `width` too":  {Images: images, Height: new(3)},
		"a row and a column": {Images: images, Mark: [][]int{{1}, {1}}},
		"<1,2> is outside":   {Images: images, Mark: [][]int{{1, 2}}},
		"multiply to 4":      {Images: &stages.Array{Rows: 1, Columns: 4, Doubles: make([]float64, 4)}},
		"smaller scale":      {Images: images, Scale: new(1 << 40)},
		"draw fewer":         {Images: blankImages(2_000_000, 1), Take: new(1 << 40)},
		"more than 512 groups": {
			Images:  blankImages(600, 1),
			GroupBy: evaluated(func(r tileRow) any { return r.Index }),
		},
		"no PNG form": {Images: stages.NewFigure(stages.Picture{SVG: []byte("<svg/>")})},
	} {
		if _, _, err := runSheet(t, in); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
