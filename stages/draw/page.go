package draw

import "image"

// Page is a sheet with everything in its place, in pixels from the top left corner.
type Page struct {
	Size  image.Point
	Tiles []PlacedTile
	Lines []Line
}

// PlacedTile is a tile on a page. A frame one pixel thick runs round Inside.
type PlacedTile struct {
	Tile
	Inside image.Rectangle
}

// Line is a line of text on a page.
type Line struct {
	Text   string
	Origin image.Point // the left end of its baseline
	Size   int         // of its type

	font *lettering
}

// FrameColour is that of the frame round each tile.
var FrameColour = Shade(0.7)

// Arrange puts the sheet's tiles and text in their places.
func (s Sheet) Arrange() Page {
	l := s.layOut()
	page := Page{Size: image.Pt(l.width, l.height)}
	page.write(titleFont, s.Title, margin, margin, l.width-2*margin, alignLeft)
	for r, row := range s.Rows {
		place := l.rows[r]
		font := captionFontFor(row.Tiles)
		labelTop := place.top + max(0, place.tile.Y-labelFont.height(row.Label))/2
		page.write(labelFont, row.Label, margin, labelTop, l.labelWidth, alignRight)
		for i, tile := range row.Tiles {
			left := l.left + i%l.columns*place.step.X
			top := place.top + i/l.columns*place.step.Y
			if tile.pixels != nil {
				size := enlarged(tile, place.scale)
				corner := image.Pt(left+(place.width-size.X)/2, top+(place.tile.Y-size.Y)/2)
				page.Tiles = append(page.Tiles,
					PlacedTile{tile, image.Rectangle{corner, corner.Add(size)}.Inset(frame)})
			}
			page.write(font, tile.Caption, left+gap, top+place.tile.Y+captionGap, place.width-2*gap, alignCentre)
		}
	}
	return page
}
