package stats

import (
	"math"

	"github.com/xp/xp/stages"
)

// Numbering numbers distinct keys from 0 as it meets them. The zero value has met none.
type Numbering[K comparable] struct{ numbers map[K]int }

// Number returns the key's number.
func (n *Numbering[K]) Number(key K) int { return n.numberOr(key, len(n.numbers)) }

// numberOr returns the key's number, which is next if it has none yet.
func (n *Numbering[K]) numberOr(key K, next int) int {
	if number, known := n.numbers[key]; known {
		return number
	}
	if n.numbers == nil {
		n.numbers = map[K]int{}
	}
	n.numbers[key] = next
	return next
}

// CellNumbering numbers distinct cells from 0 as it meets them. 1 and 1.0 are one cell, and so are all NaNs.
type CellNumbering struct {
	count     int
	wholes    Numbering[int]
	fractions Numbering[uint64]
	others    Numbering[any]
}

// Len returns how many distinct cells it has met.
func (n *CellNumbering) Len() int { return n.count }

// Number returns the number of a column's cell in a row.
func (n *CellNumbering) Number(column *stages.ColumnReader, row int) int {
	number := n.lookUp(column, row)
	n.count = max(n.count, number+1)
	return number
}

func (n *CellNumbering) lookUp(column *stages.ColumnReader, row int) int {
	if whole, isInt := column.Int(row); isInt {
		return n.wholes.numberOr(whole, n.count)
	}
	value, isNumber := column.Number(row)
	switch {
	case !isNumber:
		return n.others.numberOr(column.Cell(row), n.count)
	case math.IsNaN(value):
		return n.fractions.numberOr(math.Float64bits(math.NaN()), n.count)
	case value == math.Trunc(value) && math.Abs(value) < 1<<63:
		return n.wholes.numberOr(int(value), n.count)
	}
	return n.fractions.numberOr(math.Float64bits(value), n.count)
}
