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
	rowGap     = 6 // more, between rows
	captionGap = 2
	labelGap   = 10

	pageWidth     = 1200 // what the automatic scale aims at
	widestLine    = 2400 // where the automatic number of columns wraps large tiles
	smallestTile  = 28
	largestTile   = 280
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
	for _, row := range s.Rows {
		place := s.measure(row, l.columns)
		widths[place.tile.X] = max(widths[place.tile.X], place.width)
		l.rows = append(l.rows, place)
	}
	for r, row := range s.Rows {
		place := &l.rows[r]
		if r > 0 {
			l.height += rowGap
		}
		place.top, place.width = l.height, widths[place.tile.X]
		place.step.X = place.width + gap
		lines := (len(row.Tiles) + l.columns - 1) / l.columns
		l.height += max(lines*place.step.Y, labelFont.height(row.Label)+gap)
		l.width = max(l.width, l.left+min(l.columns, len(row.Tiles))*place.step.X-gap)
	}
	l.width += margin
	l.height += margin - gap
	return l
}

// measure finds a row's scale and the room that each of its tiles needs.
func (s Sheet) measure(row Row, columns int) rowLayout {
	place := rowLayout{scale: min(s.Scale, MaxSide)}
	if place.scale == 0 {
		place.scale = automaticScale(largest(row.Tiles), columns)
	}
	var caption image.Point
	for _, tile := range row.Tiles {
		place.tile = atLeast(place.tile, enlarged(tile, place.scale))
		if tile.Caption != "" {
			caption = atLeast(caption, image.Pt(captionFont.width(tile.Caption)+2*gap, captionFont.height(tile.Caption)+2*captionGap))
		}
	}
	place.width = max(place.tile.X, min(caption.X, widestCaption))
	place.step.Y = place.tile.Y + caption.Y + gap
	return place
}

// columns returns the number of tiles on the longest line.
func (s Sheet) columns() int {
	most, size := 1, image.Pt(1, 1)
	for _, row := range s.Rows {
		most, size = max(most, len(row.Tiles)), atLeast(size, largest(row.Tiles))
	}
	if s.Columns > 0 {
		return min(s.Columns, most)
	}
	tallness := min(3, max(1.0/3, float64(size.Y)/float64(size.X))) // as drawn, since bands are thick
	square := int(math.Ceil(math.Sqrt(float64(most) * tallness)))
	strip := min(int(stripLength*max(1, tallness)), widestLine/size.X)
	switch {
	case most <= strip:
		return most
	case len(s.Rows) > 1:
		return max(square, strip)
	}
	return square
}

// automaticScale enlarges tiles of that size so that a line of them is about a page wide.
func automaticScale(size image.Point, columns int) int {
	side := max(1, size.X, size.Y)
	across := float64(size.X)
	if size.X == 1 {
		across = max(1, float64(size.Y)/3)
	}
	filling := int(math.Round(pageWidth / float64(columns) / max(1, across)))
	return max(1, smallestTile/side, min(filling, largestTile/side, largestTile/7))
}

// cellOf returns the size of one of the tile's pixels at that scale. A band is a third as thick as it is long.
func cellOf(t Tile, scale int) image.Point {
	switch height, width := t.Size(); {
	case height == 1:
		return image.Pt(scale, max(scale, width*scale/3))
	case width == 1:
		return image.Pt(max(scale, height*scale/3), scale)
	}
	return image.Pt(scale, scale)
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
