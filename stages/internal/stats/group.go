package stats

import (
	"math"

	"github.com/xp/xp/stages"
)

// Numbering numbers distinct cells from 0 as it meets them. 1 and 1.0 are one cell, and NaN is an empty one.
type Numbering struct {
	Cells []any // the first of each

	wholes    map[int]int
	fractions map[float64]int
	others    map[any]int
}

// Number returns the cell's number.
func (n *Numbering) Number(cell any) (number int) {
	switch v := cell.(type) {
	case int:
		number = numberIn(&n.wholes, v, len(n.Cells))
	case float64:
		switch {
		case math.IsNaN(v):
			return n.Number(nil)
		case v == math.Trunc(v) && math.Abs(v) < 1<<63:
			number = numberIn(&n.wholes, int(v), len(n.Cells))
		default:
			number = numberIn(&n.fractions, v, len(n.Cells))
		}
	default:
		number = numberIn(&n.others, cell, len(n.Cells))
	}
	if number == len(n.Cells) {
		n.Cells = append(n.Cells, cell)
	}
	return number
}

// numberIn returns the key's number, which is next if it has none yet.
func numberIn[K comparable](numbers *map[K]int, key K, next int) int {
	if number, known := (*numbers)[key]; known {
		return number
	}
	if *numbers == nil {
		*numbers = map[K]int{}
	}
	(*numbers)[key] = next
	return next
}

// Group returns the positions of the rows that agree in the given columns, with the groups in the order of their first rows.
func Group(table *stages.Table, columns []int) [][]int {
	groupOf, count := make([]int, table.Len()), min(1, table.Len())
	for _, c := range columns {
		var cells Numbering
		column := table.Reader(c)
		for i := range groupOf {
			groupOf[i] += count * cells.Number(column.Cell(i))
		}
		if count == 1 {
			count = len(cells.Cells)
			continue
		}
		var pairs map[int]int
		for i, pair := range groupOf {
			groupOf[i] = numberIn(&pairs, pair, len(pairs))
		}
		count = len(pairs)
	}

	sizes := make([]int, count)
	for _, group := range groupOf {
		sizes[group]++
	}
	groups, positions := make([][]int, count), make([]int, table.Len())
	for g, size := range sizes {
		groups[g], positions = positions[:0:size], positions[size:]
	}
	for i, group := range groupOf {
		groups[group] = append(groups[group], i)
	}
	return groups
}
