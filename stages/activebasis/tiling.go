package activebasis

import "github.com/xp/xp/stages/internal/kernel"

// tile is a part of an image's interior. Its top and left count from the interior's corner.
// In memory its rows lie tileWidth apart, even if it is narrower.
type tile box

func (t tile) size() int { return t.height * tileWidth }

// tiling cuts an image's interior into bands of rows, and those into tiles.
//
// A plane has a value for each place of the interior. It holds them either row by row, or tile by tile; a band has the
// same part of the plane in both cases.
type tiling struct {
	rows, columns int
	tileHeight    int
	pitch         int // from one row to the next, in a plane that is held row by row
}

// newTiling leaves at least margin unused values after each row.
func newTiling(rows, columns, tileHeight, margin int) tiling {
	pitch := max(roundUp(columns, tileWidth), roundUp(columns+margin, kernel.FourierLanes))
	return tiling{rows, columns, tileHeight, pitch}
}

func (t tiling) planeSize() int    { return t.rows * t.pitch }
func (t tiling) bands() int        { return (t.rows + t.tileHeight - 1) / t.tileHeight }
func (t tiling) tilesInABand() int { return (t.columns + tileWidth - 1) / tileWidth }
func (t tiling) tiles() int        { return t.bands() * t.tilesInABand() }

// rowsOf returns the rows of a band. The last band may have fewer than the others.
func (t tiling) rowsOf(band int) span {
	top := band * t.tileHeight
	return span{top, min(top+t.tileHeight, t.rows)}
}

// tile returns a tile by its number. They count along each band in turn.
func (t tiling) tile(i int) tile {
	rows := t.rowsOf(i / t.tilesInABand())
	left := i % t.tilesInABand() * tileWidth
	return tile{top: rows.from, left: left, height: rows.len(), width: min(tileWidth, t.columns-left)}
}

// tileIn returns a tile's values in a plane that is held tile by tile.
func (t tiling) tileIn(plane []float32, of tile) []float32 {
	return plane[of.top*t.pitch+of.left*of.height:][:of.size()]
}
