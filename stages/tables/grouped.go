package tables

import (
	"slices"
	"strings"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/internal/stats"
)

// groupTable builds a table with a row for each group: the by columns, and then what a stage found.
type groupTable struct {
	source *stages.Table
	by     []int
	groups stats.Groups

	names   []string
	columns []*stages.Cells
}

func newGroupTable(source *stages.Table, by []int, groups stats.Groups) *groupTable {
	t := &groupTable{source: source, by: by, groups: groups}
	for _, c := range by {
		cells := t.add(source.Columns[c].Name)
		column := source.Reader(c)
		for group := range groups.Len() {
			column.AppendTo(cells, groups.First(group))
		}
	}
	return t
}

// add returns a new column, to be given a cell for each group.
func (t *groupTable) add(name string) *stages.Cells {
	cells := new(stages.Cells)
	cells.Grow(t.groups.Len())
	t.names = append(t.names, name)
	t.columns = append(t.columns, cells)
	return cells
}

func (t *groupTable) finish(w *stages.Work) *stages.Table {
	names := distinctNames(t.names)
	for c, name := range names {
		if name != t.names[c] {
			w.Note("%s is one of the by columns, so the summary's own %[1]s is called %s", t.names[c], name)
		}
	}
	table := stages.TableOf(names, t.columns).WithParameters(len(t.by))
	for i, c := range t.by {
		table.Columns[i].Kind = t.source.Columns[c].Kind
	}
	if t.source.HasRuns() {
		table.WithOrigins(t.groups.Origins(t.source))
	}
	return table
}

// distinctNames adds underscores to each name that an earlier one has taken.
func distinctNames(names []string) []string {
	var distinct []string
	for _, name := range names {
		for slices.Contains(distinct, name) {
			name += "_"
		}
		distinct = append(distinct, name)
	}
	return distinct
}

// appendIf adds a statistic, or an empty cell where there were too few values to compute it.
func appendIf(cells *stages.Cells, enough bool, value float64) {
	if enough {
		cells.AppendFloat(value)
	} else {
		cells.AppendEmpty()
	}
}

// noteNaNs says what became of a column's NaNs.
func noteNaNs(w *stages.Work, name string, count int, skipped bool) {
	switch {
	case count == 0:
	case skipped:
		w.Note("left out the NaN values of %s: %d", name, count)
	default:
		w.Note("%s is NaN in %s, which makes the statistics of their groups NaN; skip_nan: true leaves such rows out",
			name, stages.Counted(count, "row"))
	}
}

// describeCells writes a row's cells for a message, such as "model = svm, seed = 1".
func describeCells(table *stages.Table, row int, columns []int) string {
	var parts []string
	for _, c := range columns {
		parts = append(parts, table.Columns[c].Name+" = "+describeCell(table.Cell(row, c)))
	}
	return strings.Join(parts, ", ")
}

func describeCell(cell any) string {
	if cell == nil {
		return "null"
	}
	return stages.FormatCell(cell)
}
