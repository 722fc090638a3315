package symmetry

import (
	"fmt"
	"image/color"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/draw"
)

// tilesToDraw returns how many of count patches a figure shows: up to most, and fewer if they are large.
func tilesToDraw(count, most, size int) int {
	const mostPixels = 1 << 20
	return min(count, most, max(1, mostPixels/size))
}

func drawPatterns(images *stages.Images, rows []patternRow) (*stages.Figure, error) {
	tiles := draw.Images(images, tilesToDraw(images.Count, 48, images.Size()))
	for i := range tiles {
		tiles[i].Caption = fmt.Sprintf("%.3g%%", 100*rows[i].Share)
	}
	return draw.Sheet{
		Title:   "The commonest patterns",
		Rows:    []draw.Row{{Tiles: tiles}},
		Columns: 12,
		Scale:   scaleFor(60, images.Height, images.Width),
	}.Figure()
}

// scaleFor returns the enlargement that makes a tile's longer side about that long.
func scaleFor(side, height, width int) int { return max(1, side/max(height, width)) }

// drawPermutations applies each permutation to a patch whose colours change smoothly between four different corners,
// so that a flip or a turn stays smooth and anything else does not.
func drawPermutations(l layout, best []scored, noise float64) (*stages.Figure, error) {
	topLeft, topRight := color.RGBA{213, 45, 30, 255}, color.RGBA{255, 225, 60, 255}
	bottomLeft, bottomRight := color.RGBA{20, 30, 110, 255}, color.RGBA{110, 215, 240, 255}
	colourOf := func(pixel int) color.RGBA {
		down := float64(pixel/l.width) / float64(max(1, l.height-1))
		across := float64(pixel%l.width) / float64(max(1, l.width-1))
		return draw.Mix(draw.Mix(topLeft, topRight, across), draw.Mix(bottomLeft, bottomRight, across), down)
	}
	after := func(o order) draw.Tile {
		return draw.Painted(l.height, l.width, func(position int) color.RGBA {
			if pixel, inside := l.number(position); inside {
				return colourOf(l.inside[o[pixel]])
			}
			return draw.White // among these colours, the usual tint would pass for a pixel
		})
	}
	nameOf := namer(l.outline)
	tiles := make([]draw.Tile, tilesToDraw(len(best), 48, l.size()))
	for i := range tiles {
		o := best[i].order
		name := nameOf(o)
		if name == "" && len(o) <= mostEnumerated {
			name = o.String()
		} else if name == "" {
			name = "no name"
		}
		tiles[i] = after(o).Captioned(fmt.Sprintf("#%d  %.3g\n%s", i+1, best[i].divergence.bits(), name))
	}
	title := "Permutations by divergence, in bits"
	if len(best) == 0 {
		title = "Nothing is ranked"
	}
	sheet := draw.Sheet{
		Title:   fmt.Sprintf("%s; sampling noise alone gives %.2g", title, noise),
		Columns: 8,
		Scale:   scaleFor(108, l.height, l.width),
	}
	unmoved := after(motions[0].on(l.outline))
	for _, row := range []draw.Row{{Label: "before", Tiles: []draw.Tile{unmoved}}, {Label: "after", Tiles: tiles}} {
		if len(row.Tiles) > 0 {
			sheet.Rows = append(sheet.Rows, row)
		}
	}
	return sheet.Figure()
}

// drawShifts maps the divergences, a pixel for each offset, from white to blue.
func drawShifts(rows []shiftRow, across int, noise float64) (*stages.Figure, error) {
	var largest float64
	for _, row := range rows {
		largest = max(largest, row.Divergence)
	}
	down := len(rows) / across
	tile := draw.Painted(down, across,
		func(i int) color.RGBA { return draw.Mix(draw.White, draw.Blue, rows[i].Divergence/largest) })
	first, last := rows[0], rows[len(rows)-1]
	tile.Mark(-first.Down, -first.Right, draw.Red)
	tile.Caption = fmt.Sprintf(
		"%d to %d pixels down, %d to %d right\nwhite is 0 and blue %.3g bits; noise alone gives %.2g", first.Down,
		last.Down, first.Right, last.Right, largest, noise)
	return draw.Sheet{
		Title: "Divergence from the marked place",
		Rows:  []draw.Row{{Tiles: []draw.Tile{tile}}},
		Scale: scaleFor(400, down, across),
	}.Figure()
}
