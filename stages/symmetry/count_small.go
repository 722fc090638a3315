package symmetry

import (
	"encoding/binary"
	"math"

	"github.com/xp/xp/stages/internal/slice"
)

// smallCounter counts all the windows of whole images, where a window's row fits a byte and its key can index a table.
// It works out the rows eight at a time, and then slides each window down its column.
type smallCounter struct {
	layout
	places grid
	rows   []uint8 // for each pixel of the image in hand, the row of the window that begins there
	// For each half of the sample, by key. Neighbouring windows are often alike, so they take turns between two counts,
	// and neither waits for the other's.
	counts [2][][2]uint32
}

// suitsSmallCounter reports whether a [smallCounter] can count so many patches, and has enough to repay its tables.
func suitsSmallCounter(l layout, places grid, patches int) bool {
	return l.mask == nil && places.stride == 1 && places.down > 1 && l.width*l.depth <= 8 &&
		l.indexesTable(patches) && uint64(patches) <= math.MaxUint32
}

func newSmallCounter(l layout, places grid) *smallCounter {
	c := &smallCounter{layout: l, places: places}
	for half := range c.counts {
		c.counts[half] = make([][2]uint32, 1<<l.bits())
	}
	return c
}

// add counts the windows of the image that pixels begins with.
func (c *smallCounter) add(pixels []uint8, half uint8) {
	g := c.places
	lastRow := (g.down + c.height - 2) * g.rowLength
	c.packRows(pixels[:lastRow+g.across+c.width-1])
	rowBits := uint(c.width * c.depth)
	for column := range g.across {
		key, at := uint(0), column
		for range c.height - 1 {
			key = key<<rowBits | uint(c.rows[at])
			at += g.rowLength
		}
		slideAndCount(c.counts[half&1], c.rows[at:lastRow+column+1], uint(g.rowLength), key, rowBits)
	}
}

// slideAndCount brings every step-th row into the key in turn, and counts each key that this makes.
// It is apart so as to have every register.
//
//go:noinline
func slideAndCount(counts [][2]uint32, rows []uint8, step, key, rowBits uint) {
	mask, at := uint(len(counts)-1), uint(0)
	for ; at+step < uint(len(rows)); at += 2 * step {
		key = key<<(rowBits&63) | uint(rows[at])
		counts[key&mask][0]++
		key = key<<(rowBits&63) | uint(rows[at+step])
		counts[key&mask][1]++
	}
	if at < uint(len(rows)) {
		key = key<<(rowBits&63) | uint(rows[at])
		counts[key&mask][0]++
	}
}

func (c *smallCounter) packRows(pixels []uint8) {
	c.rows = slice.Resize(c.rows, len(pixels)-c.width+1)
	copy(c.rows, pixels)
	for column := 1; column < c.width; column++ {
		appendPixels(c.rows, pixels[column:], uint(c.depth))
	}
}

// appendPixels makes each row one pixel longer. No row outgrows its byte, so a word does eight.
func appendPixels(rows, pixels []uint8, depth uint) {
	pixels = pixels[:len(rows)]
	i := 0
	for ; i < len(rows)-7; i += 8 {
		eight, next := (*[8]uint8)(rows[i:i+8]), (*[8]uint8)(pixels[i:i+8])
		longer := binary.LittleEndian.Uint64(eight[:])<<(depth&63) | binary.LittleEndian.Uint64(next[:])
		binary.LittleEndian.PutUint64(eight[:], longer)
	}
	for ; i < len(rows); i++ {
		rows[i] = rows[i]<<depth | pixels[i]
	}
}

func (c *smallCounter) addTo(t *tally) {
	for key := range c.counts[0] {
		first, second := c.counts[0][key], c.counts[1][key]
		counts := [2]int{int(first[0] + first[1]), int(second[0] + second[1])}
		if counts != [2]int{} {
			t.addCounts([]uint64{uint64(key)}, counts)
		}
	}
}
