package tables

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/driver"
	"github.com/xp/xp/stages/internal/slice"
	"github.com/xp/xp/stages/internal/stats"
)

// ordering orders a table's rows by some keys. Ties keep the table's order.
type ordering []*sortKey

func newOrdering(
	ctx context.Context, w *stages.Work, keys []formula, table *stages.Table, rows stats.Rows,
) (ordering, error) {
	var order ordering
	for _, expr := range keys {
		key, err := newSortKey(ctx, w, expr, table, rows)
		if err != nil {
			return nil, err
		}
		if err := driver.CheckTextOrder(key.others...); err != nil {
			return nil, stages.BadSetting("sort_by", "cannot sort by %s: %v", expr.Text(), err)
		}
		order = append(order, key)
	}
	return order, nil
}

func (o ordering) compare(a, b int32) int {
	for _, key := range o {
		if order := key.compare(a, b); order != 0 {
			return order
		}
	}
	return cmp.Compare(a, b)
}

// first returns the first take of rows, in order. It may reorder rows, which ascend.
func (o ordering) first(rows stats.Rows, take int) stats.Rows {
	if len(o) == 0 {
		return rows[:min(take, len(rows))]
	}
	if take >= len(rows) {
		slices.SortFunc(rows, o.compare)
		return rows
	}
	best := slice.Leaders[int32]{Keep: take, Compare: o.compare}
	for _, row := range rows {
		best.Offer(row)
	}
	return best.Sorted()
}

// sortKey is one key's value for each row of a table.
type sortKey struct {
	numbers   []float64 // NaN where the value is no number
	others    []any     // the values that a float cannot hold: text, lists and large integers; nil if there are none
	direction int       // 1 or −1
}

// newSortKey reads NAME and -NAME straight from their column, so that text too can run backwards.
func newSortKey(
	ctx context.Context, w *stages.Work, expr formula, table *stages.Table, rows stats.Rows,
) (*sortKey, error) {
	name, backwards := strings.CutPrefix(strings.TrimSpace(expr.Text()), "-")
	c := slices.Index(table.Names(), strings.TrimSpace(name))
	rowBytes := 40.0
	if c >= 0 && table.Columns[c].Kind.Numeric() {
		rowBytes = 8
	}
	if err := w.Reserve(ctx, "sorting the rows", rowBytes*float64(table.Len())); err != nil {
		return nil, err
	}

	key := &sortKey{numbers: make([]float64, table.Len()), direction: 1}
	if c < 0 {
		return key, evaluate(ctx, w, "sort_by", expr, table, rows, key.set)
	}
	if backwards {
		key.direction = -1
	}
	column := table.Reader(c)
	for _, row := range rows {
		key.set(row, column.Cell(int(row)))
	}
	return key, nil
}

func (k *sortKey) set(row int32, value any) {
	number, isNumber := stages.Number(value)
	if !isNumber {
		number = math.NaN()
	}
	k.numbers[row] = number
	whole, _ := value.(int)
	if value == nil || isNumber && stats.FitsFloat(whole) {
		return
	}
	if k.others == nil {
		k.others = make([]any, len(k.numbers))
	}
	k.others[row] = value
}

// value returns nil for both NaN and an empty cell.
func (k *sortKey) value(row int32) any {
	switch {
	case k.others != nil && k.others[row] != nil:
		return k.others[row]
	case math.IsNaN(k.numbers[row]):
		return nil
	}
	return k.numbers[row]
}

func (k *sortKey) compare(a, b int32) int {
	switch x, y := k.numbers[a], k.numbers[b]; {
	case x < y:
		return -k.direction
	case x > y:
		return k.direction
	case x == y && k.others == nil:
		return 0
	}
	x, y := k.value(a), k.value(b)
	order := stages.CompareCells(x, y)
	if x == nil || y == nil {
		return order // last in either direction
	}
	return order * k.direction
}
