package figures

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strconv"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/internal/slice"
	"github.com/xp/xp/stages/internal/stats"
)

// categories puts distinct cells in order: by size if all are numbers, and otherwise as they were first seen.
// The empty cell comes last: a null, such as no limit on depth, is a setting like any other.
type categories struct {
	numbers stats.CellNumbering
	cells   []any // by their numbers
	places  []int // likewise
}

func (c *categories) add(column *stages.ColumnReader, row int) {
	if c.numbers.Number(column, row) == len(c.cells) {
		c.cells = append(c.cells, column.Cell(row))
	}
}

// addColumn adds the cells of a whole column.
func (c *categories) addColumn(ctx context.Context, w *stages.Work, source *plotSource, column int) error {
	const cellsInBatch, cellBytes = 1 << 16, 128
	reader := source.Reader(column)
	reserved := len(c.cells)
	for row := range source.Len() {
		if row == 0 || !reader.Same(row-1, row) {
			c.add(reader, row)
		}
		if len(c.cells) == reserved+cellsInBatch {
			reserved = len(c.cells)
			if err := w.Reserve(ctx, "the plot", cellsInBatch*cellBytes); err != nil {
				return err
			}
		}
	}
	return nil
}

// sort fixes the order, once all cells are added.
func (c *categories) sort() {
	order := slice.UpTo(len(c.cells))
	numeric := !slices.ContainsFunc(c.cells, func(cell any) bool {
		_, isNumber := stages.Number(cell)
		return cell != nil && !isNumber
	})
	slices.SortFunc(order, func(a, b int) int {
		if numeric || c.cells[a] == nil || c.cells[b] == nil {
			return stages.CompareCells(c.cells[a], c.cells[b])
		}
		return cmp.Compare(a, b)
	})
	c.places = make([]int, len(order))
	for place, number := range order {
		c.places[number] = place
	}
}

// follow puts the words that another axis has too in that one's order, so that a diagonal pairs like with like.
// Both are sorted already.
func (c *categories) follow(other *categories) {
	placeThere := map[string]int{}
	for number, cell := range other.cells {
		if word, isWord := cell.(string); isWord {
			placeThere[word] = other.places[number]
		}
	}
	var shared, places []int
	for number, cell := range c.cells {
		word, isWord := cell.(string)
		if _, isThere := placeThere[word]; isWord && isThere {
			shared = append(shared, number)
			places = append(places, c.places[number])
		}
	}
	slices.Sort(places)
	slices.SortFunc(shared, func(a, b int) int {
		return cmp.Compare(placeThere[c.cells[a].(string)], placeThere[c.cells[b].(string)])
	})
	for i, number := range shared {
		c.places[number] = places[i]
	}
}

// labels returns the cells' labels, in the order that sort gave.
func (c *categories) labels() []string {
	labels := make([]string, len(c.cells))
	for number, cell := range c.cells {
		labels[c.places[number]] = cellLabel(cell)
	}
	return labels
}

// place returns where a cell that was added stands.
func (c *categories) place(column *stages.ColumnReader, row int) int {
	return c.places[c.numbers.Number(column, row)]
}

// orderedGroups groups rows by some columns, each of which is ordered as categories are.
func orderedGroups(
	ctx context.Context, w *stages.Work, table *stages.Table, rows stats.Rows, columns []int,
) ([]stats.Rows, error) {
	groups, err := stats.Group(ctx, w, table, rows, columns)
	if err != nil {
		return nil, err
	}
	const groupBytes = 512 // with the series and the label that each becomes
	if err := w.Reserve(ctx, "the plot", groupBytes*float64(groups.Len())); err != nil {
		return nil, err
	}
	ordered := make([]stats.Rows, groups.Len())
	for group := range ordered {
		ordered[group] = groups.Rows(group)
	}
	for _, c := range slices.Backward(columns) {
		column := table.Reader(c)
		var order categories
		for group := range groups.Len() {
			order.add(column, groups.First(group))
		}
		order.sort()
		// A counting sort, which keeps the order that the later columns gave.
		ranked := make([][]stats.Rows, len(order.cells))
		for _, group := range ordered {
			place := order.place(column, int(group[0]))
			ranked[place] = append(ranked[place], group)
		}
		ordered = slices.Concat(ranked...)
	}
	return ordered, nil
}

const emptyLabel = "(empty)"

// cellLabel writes a cell for a legend or an axis, where a float's last digits would only be in the way.
func cellLabel(cell any) string {
	if value, isFloat := cell.(float64); isFloat && !whole(value) {
		tenDigits := strconv.FormatFloat(value, 'e', 9, 64)
		cell, _ = strconv.ParseFloat(tenDigits, 64) // it reads what it wrote
	}
	switch cell {
	case nil:
		return emptyLabel
	case "":
		return `""`
	}
	return stages.FormatCell(cell)
}

func whole(value float64) bool { return value == math.Trunc(value) }
