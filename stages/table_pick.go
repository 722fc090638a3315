package stages

import (
	"slices"

	"github.com/xp/xp/stages/internal/slice"
)

// PickRows returns a table of the rows at the given positions, in that order. It copies their cells.
func (t *Table) PickRows(rows []int) *Table {
	picked := block{length: len(rows), columns: make([]*Cells, len(t.Columns))}
	for c := range t.Columns {
		picked.columns[c] = t.Reader(c).copyRows(len(rows), func(i int) int { return rows[i] })
	}
	picked.origins = t.copyOrigins(len(rows), func(i int) int { return rows[i] })
	result := *t
	result.Columns = slices.Clone(t.Columns)
	result.blocks = []block{picked}
	result.length = len(rows)
	return &result
}

// PickColumns returns a table of the columns at the given positions, in that order. It shares their cells.
func (t *Table) PickColumns(columns []int) *Table {
	picked := *t
	picked.Columns = slice.Pick(t.Columns, columns)
	picked.blocks = slices.Clone(t.blocks)
	for i, b := range t.blocks {
		picked.blocks[i].columns = slice.Pick(b.columns, columns)
	}
	return &picked
}

// WithColumn returns a table that has cells, one for each row, in place of the column of that name or else at its end.
func (t *Table) WithColumn(name string, cells *Cells) *Table {
	result := t.PickColumns(slice.UpTo(len(t.Columns)))
	result.adopt(cells)
	position := slices.Index(t.Names(), name)
	if position < 0 {
		position = len(t.Columns)
		result.Columns = append(result.Columns, Column{})
		for i := range result.blocks {
			result.blocks[i].columns = append(result.blocks[i].columns, nil)
		}
	}
	result.Columns[position] = newColumn(name, cells.kind)

	if len(result.blocks) == 1 {
		result.blocks[0].columns[position] = cells
		return result
	}
	whole := newTable([]string{name}, []*Cells{cells}, t.length).Reader(0)
	for _, b := range result.blocks {
		b.columns[position] = whole.copyRows(b.length, func(i int) int { return b.start + i })
	}
	return result
}

// copyRows returns count cells, of which the i-th is that of rowAt(i).
func (r *ColumnReader) copyRows(count int, rowAt func(i int) int) *Cells {
	cells := new(Cells)
	cells.Grow(count)
	for i := range count {
		r.AppendTo(cells, rowAt(i))
	}
	cells.finish()
	return cells
}
