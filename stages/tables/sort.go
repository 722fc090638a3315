package tables

import (
	"context"
	"math"
	"slices"
	"strings"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/internal/slice"
)

// sortKey is one key's value for each row of a table.
type sortKey struct {
	cells     []any
	numbers   []float64 // the same, where they are numbers, and NaN elsewhere: most comparisons need no more
	direction int       // 1 or −1
}

// newSortKey reads NAME and -NAME straight from their column, so that text too can run backwards.
func newSortKey(ctx context.Context, w *stages.Work, expr stages.Expr[stages.Row, any], table *stages.Table, positions []int) (key sortKey, err error) {
	key.direction = 1
	name, backwards := strings.CutPrefix(strings.TrimSpace(expr.Text()), "-")
	if c := slices.Index(table.Names(), strings.TrimSpace(name)); c >= 0 {
		key.cells = make([]any, table.Len())
		for _, i := range positions {
			key.cells[i] = table.Cell(i, c)
		}
		if backwards {
			key.direction = -1
		}
	} else if key.cells, err = evaluate(ctx, w, "sort_by", expr, table, positions); err != nil {
		return key, err
	}
	key.numbers = make([]float64, table.Len())
	for _, i := range positions {
		number, isNumber := stages.Number(key.cells[i])
		if math.IsNaN(number) {
			key.cells[i] = nil
		}
		if key.numbers[i] = number; !isNumber {
			key.numbers[i] = math.NaN()
		}
	}
	return key, nil
}

func (k *sortKey) compare(i, j int) int {
	switch x, y := k.numbers[i], k.numbers[j]; {
	case x < y:
		return -k.direction
	case x > y:
		return k.direction
	case x == y:
		return 0
	}
	order := stages.CompareCells(k.cells[i], k.cells[j])
	if k.cells[i] == nil || k.cells[j] == nil {
		return order // last in either direction
	}
	return order * k.direction
}

// sortFirst returns, in order, the first take of the rows at positions. Ties keep the table's order.
func sortFirst(positions []int, keys []sortKey, take int) []int {
	compare := func(i, j int) int {
		for k := range keys {
			if order := keys[k].compare(i, j); order != 0 {
				return order
			}
		}
		return i - j
	}
	best := slice.Leaders[int]{Keep: take, Compare: compare}
	for _, i := range positions {
		best.Offer(i)
	}
	return best.Sorted()
}
