package draw

import (
	"image"
	"math"
)

// Lengths on a sheet, in pixels.
const (
	margin     = 8
	frame      = 1
	gap        = 3 // between tiles
	bandGap    = 9 // between bands, whose white pixels would otherwise look like gaps
	rowGap     = 6 // more, between rows
	captionGap = 2
	labelGap   = 10

	pageWidth     = 1200 // what the automatic scale aims at
	pageHeight    = 1500
	widestLine    = 2400 // where the automatic number of columns wraps large tiles
	smallestTile  = 28
	largestTile   = 280
	largestPixel  = 32
	widestCaption = 200 // unless the tile is wider
	widestLabel   = 400
	stripLength   = 25
)

type layout struct {
	width, height    int
	columns          int
	labelWidth, left int
	rows             []rowLayout
}

type rowLayout struct {
	top, scale int
	tile       image.Point // the largest tile, enlarged and framed
	width      int         // of a tile or its caption
	step       image.Point // from one tile to the next
}

func (s Sheet) layOut() layout {
	l := layout{columns: s.columns(), left: margin, height: margin}
	for _, row := range s.Rows {
		l.labelWidth = max(l.labelWidth, min(widestLabel, labelFont.width(row.Label)))
	}
	if l.labelWidth > 0 {
		l.left += l.labelWidth + labelGap
	}
	if s.Title != "" {
		l.height += titleFont.height(s.Title) + rowGap
	}
	l.width = max(l.left, margin+min(pageWidth, titleFont.width(s.Title)))

	// Rows whose tiles are alike get one width, so that their columns line up whatever their captions.
	widths := map[int]int{}
	lines := 0
	for _, row := range s.Rows {
		lines += l.lines(row)
	}
	for _, row := range s.Rows {
		place := s.measure(row, l.columns, lines)
		widths[place.tile.X] = max(widths[place.tile.X], place.width)
		l.rows = append(l.rows, place)
	}
	for r, row := range s.Rows {
		place := &l.rows[r]
		if r > 0 {
			l.height += rowGap
		}
		place.top, place.width = l.height, widths[place.tile.X]
		between := gap
		if size := largest(row.Tiles); size.Y == 1 && size.X > 1 {
			between = bandGap
		}
		place.step.X = place.width + between
		l.height += max(l.lines(row)*place.step.Y, labelFont.height(row.Label)+gap)
		l.width = max(l.width, l.left+min(l.columns, len(row.Tiles))*place.step.X-between)
	}
	l.width += margin
	l.height += margin - gap
	return l
}

func (l layout) lines(row Row) int { return (len(row.Tiles) + l.columns - 1) / l.columns }

// measure finds a row's scale and the room that each of its tiles needs.
func (s Sheet) measure(row Row, columns, lines int) rowLayout {
	place := rowLayout{scale: min(s.Scale, maxSide)}
	if place.scale == 0 {
		place.scale = automaticScale(largest(row.Tiles), columns, lines)
	}
	for _, tile := range row.Tiles {
		place.tile = atLeast(place.tile, enlarged(tile, place.scale))
	}
	caption := captionRoom(row.Tiles)
	place.width = max(place.tile.X, caption.X)
	place.step.Y = place.tile.Y + caption.Y + gap
	return place
}

// captionFontFor gives whole figures larger captions, since a sheet of them is seen from further off.
func captionFontFor(tiles []Tile) *lettering {
	if largest(tiles).X > 2*widestCaption {
		return largeCaptionFont
	}
	return captionFont
}

// captionRoom returns the room that the largest of the tiles' captions may claim.
func captionRoom(tiles []Tile) (room image.Point) {
	font := captionFontFor(tiles)
	for _, tile := range tiles {
		if tile.Caption != "" {
			room = atLeast(room,
				image.Pt(min(widestCaption, font.width(tile.Caption)+2*gap), font.height(tile.Caption)+2*captionGap))
		}
	}
	return room
}

// columns returns the number of tiles on the longest line.
func (s Sheet) columns() int {
	most, size, caption := 1, image.Pt(1, 1), 1
	for _, row := range s.Rows {
		most = max(most, len(row.Tiles))
		size = atLeast(size, largest(row.Tiles))
		caption = max(caption, captionRoom(row.Tiles).X)
	}
	if s.Columns > 0 {
		return min(s.Columns, most)
	}
	across, down := thickened(size)
	tallness := down / across
	square := int(math.Ceil(math.Sqrt(float64(most) * tallness)))
	strip := min(int(stripLength*min(2, max(1, tallness))), widestLine/size.X)
	columns := square
	if most <= strip || len(s.Rows) > 1 {
		columns = max(square, strip)
	}
	return min(columns, most, widestLine/caption)
}

// automaticScale enlarges tiles of that size so that they about fill a page.
func automaticScale(size image.Point, columns, lines int) int {
	side := max(1, size.X, size.Y)
	across, down := thickened(size)
	filling := math.Round(min(pageWidth/(float64(columns)*across), pageHeight/(float64(max(1, lines))*down)))
	return max(1, smallestTile/side, min(int(filling), largestTile/side, largestPixel))
}

// thickened returns the size that a tile has at scale 1. An image one pixel high or wide is a band, a third as thick as
// it is long.
func thickened(size image.Point) (across, down float64) {
	across, down = float64(max(1, size.X)), float64(max(1, size.Y))
	if min(across, down) > 1 {
		return across, down
	}
	return max(across, down/3), max(down, across/3)
}

// cellOf returns the size of one of the tile's pixels at that scale.
func cellOf(t Tile, scale int) image.Point {
	height, width := t.Size()
	across, down := thickened(image.Pt(width, height))
	return image.Pt(int(across*float64(scale))/max(1, width), int(down*float64(scale))/max(1, height))
}

// enlarged returns the tile's size on the sheet, with its frame.
func enlarged(t Tile, scale int) image.Point {
	height, width := t.Size()
	cell := cellOf(t, scale)
	return image.Pt(width*cell.X+2*frame, height*cell.Y+2*frame)
}

func largest(tiles []Tile) (size image.Point) {
	for _, tile := range tiles {
		height, width := tile.Size()
		size = atLeast(size, image.Pt(width, height))
	}
	return size
}

func atLeast(a, b image.Point) image.Point { return image.Pt(max(a.X, b.X), max(a.Y, b.Y)) }
