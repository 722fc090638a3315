package stages

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"strconv"
	"unsafe"
)

// Cells holds the cells of one column, in about eight bytes each. The zero value has none.
// Append to it, and then hand it to [TableOf], after which it must not change.
type Cells struct {
	words []uint64  // an int's or a float's bits, 0 or 1 for a bool, or where a text starts in the pool
	tags  []cellTag // each cell's type; nil while all cells have the type in tag
	tag   cellTag
	kind  CellKind // "" while all cells are empty

	// Few cells are spelled otherwise than FormatCell would write them, so only those are listed.
	spelledRows []int64  // ascending
	spellings   []uint64 // where each starts in the pool

	pool   []byte            // texts, each after its length
	pooled map[string]uint64 // where the first texts start, so that a repeated word is stored once

	err error // about the first value that no cell can hold
}

type cellTag uint8

const (
	emptyTag cellTag = iota
	intTag
	floatTag
	boolTag
	textTag
)

var tagKinds = [...]CellKind{intTag: IntCells, floatTag: FloatCells, boolTag: BoolCells, textTag: TextCells}

// mostPooled bounds the texts that are remembered, since in a column of unique texts remembering gains nothing.
const mostPooled = 4096

// CellsOf returns a column that holds values.
func CellsOf[T int | float64 | string | bool](values []T) *Cells {
	cells := new(Cells)
	cells.Grow(len(values))
	for _, value := range values {
		cells.Append(value)
	}
	return cells
}

// Len returns the number of cells.
func (c *Cells) Len() int { return len(c.words) }

// Grow makes room for count more cells.
func (c *Cells) Grow(count int) { c.words = slices.Grow(c.words, count) }

// Append adds an int, a float64, a string, a bool, or nil for an empty cell.
// Any other value makes a table that cannot be a stage's output.
func (c *Cells) Append(cell any) {
	switch v := cell.(type) {
	case nil:
		c.AppendEmpty()
	case int:
		c.AppendInt(v)
	case float64:
		c.AppendFloat(v)
	case bool:
		c.AppendBool(v)
	case string:
		c.AppendText(v)
	default:
		if c.err == nil {
			c.err = fmt.Errorf("a table's cell cannot hold a %T", cell)
		}
		c.AppendText(FormatCell(cell))
	}
}

// AppendParameter is Append for the value of a parameter. A whole float is written with its point, since many programs
// take 1.0 for another setting than 1.
func (c *Cells) AppendParameter(cell any) {
	c.Append(cell)
	if _, isFloat := cell.(float64); isFloat {
		c.Spell(FormatParameter(cell))
	}
}

// AppendEmpty adds an empty cell.
func (c *Cells) AppendEmpty() { c.appendWord(emptyTag, 0) }

// AppendInt adds an integer.
func (c *Cells) AppendInt(value int) { c.appendWord(intTag, uint64(value)) }

// AppendFloat adds a float.
func (c *Cells) AppendFloat(value float64) { c.appendWord(floatTag, math.Float64bits(value)) }

// AppendText adds a copy of text.
func (c *Cells) AppendText(text string) { c.appendWord(textTag, c.store(text)) }

// AppendBool adds a boolean.
func (c *Cells) AppendBool(value bool) {
	var word uint64
	if value {
		word = 1
	}
	c.appendWord(boolTag, word)
}

// Spell says how the last cell was written where it was read, such as 1.10, NA or True. The cell is written so again.
// Call it at most once for a cell. A spelling that is the same as [FormatCell]'s takes no memory.
func (c *Cells) Spell(text string) {
	last := c.Len() - 1
	var buffer [32]byte
	if string(c.appendFormatted(buffer[:0], last)) != text {
		c.spellLast(text)
	}
}

func (c *Cells) spellLast(text string) {
	c.spelledRows = append(c.spelledRows, int64(c.Len()-1))
	c.spellings = append(c.spellings, c.store(text))
}

func (c *Cells) appendWord(tag cellTag, word uint64) {
	if c.Len() == 0 {
		c.tag = tag
		c.kind = tagKinds[tag]
	}
	if tag != c.tag {
		c.kind = widerKind(c.kind, tagKinds[tag])
		if c.tags == nil {
			c.tags = slices.Repeat([]cellTag{c.tag}, c.Len())
		}
	}
	if c.tags != nil {
		c.tags = append(c.tags, tag)
	}
	c.words = append(c.words, word)
}

// appendFrom adds a cell of another column, with its spelling.
func (c *Cells) appendFrom(other *Cells, i int) {
	if tag := other.tagAt(i); tag == textTag {
		c.AppendText(other.textAt(other.words[i]))
	} else {
		c.appendWord(tag, other.words[i])
	}
	if spelling, spelled := other.spelling(i); spelled {
		c.spellLast(spelling)
	}
}

// store returns where text starts in the pool.
func (c *Cells) store(text string) uint64 {
	if start, known := c.pooled[text]; known {
		return start
	}
	start := uint64(len(c.pool))
	c.pool = binary.AppendUvarint(c.pool, uint64(len(text)))
	c.pool = append(c.pool, text...)
	if c.pooled == nil {
		c.pooled = map[string]uint64{}
	}
	if len(c.pooled) < mostPooled {
		c.pooled[c.textAt(start)] = start
	}
	return start
}

// finish frees what only appending needs.
func (c *Cells) finish() {
	c.pooled = nil
	if cap(c.words) > len(c.words)+len(c.words)/8 {
		c.words = slices.Clone(c.words)
	}
	if cap(c.pool) > len(c.pool)+len(c.pool)/8 {
		c.pool = bytes.Clone(c.pool)
	}
}

// textAt shares the pool's memory, in which no byte ever changes.
func (c *Cells) textAt(start uint64) string {
	size, skipped := binary.Uvarint(c.pool[start:])
	text := c.pool[start+uint64(skipped):][:size]
	return unsafe.String(unsafe.SliceData(text), len(text))
}

func (c *Cells) tagAt(i int) cellTag {
	if c.tags == nil {
		return c.tag
	}
	return c.tags[i]
}

func (c *Cells) cell(i int) any {
	word := c.words[i]
	switch c.tagAt(i) {
	case intTag:
		return int(word)
	case floatTag:
		return math.Float64frombits(word)
	case boolTag:
		return word == 1
	case textTag:
		return c.textAt(word)
	}
	return nil
}

func (c *Cells) number(i int) (float64, bool) {
	switch c.tagAt(i) {
	case intTag:
		return float64(int(c.words[i])), true
	case floatTag:
		return math.Float64frombits(c.words[i]), true
	}
	return 0, false
}

func (c *Cells) spelling(i int) (text string, spelled bool) {
	place, spelled := slices.BinarySearch(c.spelledRows, int64(i))
	if !spelled {
		return "", false
	}
	return c.textAt(c.spellings[place]), true
}

// appendFormatted appends cell i as [FormatCell] writes it.
func (c *Cells) appendFormatted(dst []byte, i int) []byte {
	word := c.words[i]
	switch c.tagAt(i) {
	case intTag:
		return strconv.AppendInt(dst, int64(word), 10)
	case floatTag:
		return appendFloat(dst, math.Float64frombits(word))
	case boolTag:
		return strconv.AppendBool(dst, word == 1)
	case textTag:
		return append(dst, c.textAt(word)...)
	}
	return dst
}

func (c *Cells) memorySize() int64 {
	words := len(c.words) + len(c.spelledRows) + len(c.spellings)
	return int64(unsafe.Sizeof(*c)) + int64(8*words+len(c.tags)+len(c.pool))
}
