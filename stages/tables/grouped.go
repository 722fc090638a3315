package tables

import (
	"fmt"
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
	madeOf  []int // for each column, the one of the source whose runs it follows, or stages.WholeRow
}

func newGroupTable(source *stages.Table, by []int, groups stats.Groups) *groupTable {
	t := &groupTable{source: source, by: by, groups: groups}
	for _, c := range by {
		cells := t.add(source.Columns[c].Name, stages.WholeRow)
		column := source.Reader(c)
		// The column becomes a parameter, in which 1 and 1.0 would differ. So cells that were equal get one value,
		// though each keeps its spelling.
		equal := stats.CellNumbering{OfParameter: source.Columns[c].Parameter}
		var firstRows []int
		for group := range groups.Len() {
			number := equal.Number(column, groups.First(group))
			if number == len(firstRows) {
				firstRows = append(firstRows, groups.First(group))
			}
			cells.Append(column.Cell(firstRows[number]))
			cells.Spell(column.Text(groups.First(group)))
		}
	}
	return t
}

// add returns a new column, to be given a cell for each group.
func (t *groupTable) add(name string, madeOf int) *stages.Cells {
	cells := new(stages.Cells)
	cells.Grow(t.groups.Len())
	t.names = append(t.names, name)
	t.columns = append(t.columns, cells)
	t.madeOf = append(t.madeOf, madeOf)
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
		t.passOnRuns(table)
	}
	return table
}

// passOnRuns lets a summary of this table count each run once too.
func (t *groupTable) passOnRuns(table *stages.Table) {
	points, wholeRows := t.groups.Origins(t.source, stages.WholeRow)
	table.WithOrigins(points, wholeRows)
	runsOf := map[int][]int{stages.WholeRow: wholeRows}
	for c, madeOf := range t.madeOf {
		if runsOf[madeOf] == nil {
			_, runsOf[madeOf] = t.groups.Origins(t.source, madeOf)
		}
		if !slices.Equal(runsOf[madeOf], wholeRows) {
			table.WithColumnRuns(table.Columns[c].Name, runsOf[madeOf])
		}
	}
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

// emptyCells counts the rows that a column's groups lose to empty cells.
type emptyCells struct {
	rows, groups int
	firstGroup   int
}

func (e *emptyCells) add(group, rows int) {
	if rows == 0 {
		return
	}
	if e.groups == 0 {
		e.firstGroup = group
	}
	e.rows += rows
	e.groups++
}

// noteEmpty speaks of a column's empty cells, since they may be runs that diverged.
func (t *groupTable) noteEmpty(w *stages.Work, name string, empty emptyCells) {
	if empty.rows == 0 {
		return
	}
	where := ""
	if len(t.by) > 0 {
		first := describeCells(t.source, t.groups.First(empty.firstGroup), t.by)
		where = fmt.Sprintf(" of %s, first at %s", stages.Counted(empty.groups, "group"), first)
	}
	w.Note("%s is empty in %s%s, and the statistics come from the other rows; "+
		"pandas saves NaN as an empty cell unless it is given na_rep=\"nan\"",
		name, stages.Counted(empty.rows, "row"), where)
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
