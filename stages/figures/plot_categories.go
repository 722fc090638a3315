package figures

import (
	"math"
	"slices"
	"strconv"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/internal/stats"
)

// categories puts distinct cells in order: by size if all are numbers, and otherwise as they were first seen.
type categories struct {
	cells  stats.Numbering
	places []int // by each cell's number; −1 for the empty cell
}

func (c *categories) add(table *stages.Table, column int) {
	for row := range table.Len() {
		c.cells.Number(table.Cell(row, column))
	}
}

// settle fixes the order, once all cells are added, and returns their labels in it.
func (c *categories) settle() []string {
	var order []int
	numeric := true
	c.places = make([]int, len(c.cells.Cells))
	for n, cell := range c.cells.Cells {
		c.places[n] = -1
		if value, isNumber := stages.Number(cell); cell != nil && !math.IsNaN(value) {
			order, numeric = append(order, n), numeric && isNumber
		}
	}
	if numeric {
		slices.SortFunc(order, func(a, b int) int { return stages.CompareCells(c.cells.Cells[a], c.cells.Cells[b]) })
	}
	labels := make([]string, len(order))
	for place, n := range order {
		c.places[n], labels[place] = place, cellLabel(c.cells.Cells[n])
	}
	return labels
}

// place returns where a cell that was added stands, unless it is empty.
func (c *categories) place(cell any) (place int, placed bool) {
	place = c.places[c.cells.Number(cell)]
	return place, place >= 0
}

// orderedGroups groups rows by some columns, each of which is ordered as categories are, with empty cells last.
func orderedGroups(table *stages.Table, columns []int) [][]int {
	groups := stats.Group(table, columns)
	firsts := make([]int, len(groups))
	for g, group := range groups {
		firsts[g] = group[0]
	}
	for _, column := range slices.Backward(columns) {
		var order categories
		order.add(table.PickRows(firsts), column)
		// A counting sort, which keeps the order that the later columns gave.
		ranked := make([][][]int, len(order.settle())+1)
		for _, group := range groups {
			place, placed := order.place(table.Cell(group[0], column))
			if !placed {
				place = len(ranked) - 1
			}
			ranked[place] = append(ranked[place], group)
		}
		groups = slices.Concat(ranked...)
	}
	return groups
}

// cellLabel writes a cell for a legend or an axis, where a float's last digits would only be in the way.
func cellLabel(cell any) string {
	if value, isFloat := cell.(float64); isFloat && !whole(value) {
		cell, _ = strconv.ParseFloat(strconv.FormatFloat(value, 'e', 9, 64), 64) // it reads what it wrote
	}
	if text := stages.FormatCell(cell); text != "" {
		return text
	}
	return "(empty)"
}
