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
	// OfParameter keeps 1 and 1.0 apart, as a sweep does: many programs take them for two settings.
	OfParameter bool

	count     int
	wholes    Numbering[int]
	fractions Numbering[uint64]
	others    Numbering[any]

	// small repeats wholes for the integers from 0, such as steps, since a slice is several times quicker than a map.
	// It holds each number plus 1, and 0 for an integer that it does not know.
	small []int32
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
		return n.lookUpWhole(whole)
	}
	value, isNumber := column.Number(row)
	switch {
	case !isNumber:
		return n.others.numberOr(column.Cell(row), n.count)
	case math.IsNaN(value):
		return n.fractions.numberOr(math.Float64bits(math.NaN()), n.count)
	case value == math.Trunc(value) && math.Abs(value) < 1<<63 && !n.OfParameter:
		return n.lookUpWhole(int(value))
	}
	return n.fractions.numberOr(math.Float64bits(value), n.count)
}

func (n *CellNumbering) lookUpWhole(whole int) int {
	if whole >= 0 && whole < len(n.small) && n.small[whole] > 0 {
		return int(n.small[whole] - 1)
	}
	number := n.wholes.numberOr(whole, n.count)
	if whole >= 0 && whole <= 4*(n.count+1) { // so that the slice takes less memory than the map
		for len(n.small) <= whole {
			n.small = append(n.small, 0)
		}
		n.small[whole] = int32(number + 1)
	}
	return number
}

// MixesIntAndFloat reports whether a column is a parameter that has one number both ways, as 1 and 1.0.
func MixesIntAndFloat(table *stages.Table, c int) bool {
	if !table.Columns[c].Parameter || table.Columns[c].Kind != stages.FloatCells {
		return false
	}
	var numbers CellNumbering
	settings := CellNumbering{OfParameter: true}
	column := table.Reader(c)
	for row := range table.Len() {
		if row == 0 || !column.Same(row-1, row) {
			numbers.Number(column, row)
			settings.Number(column, row)
		}
	}
	return settings.Len() > numbers.Len()
}
