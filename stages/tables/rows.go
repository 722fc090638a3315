package tables

import (
	"context"
	"slices"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/internal/stats"
)

// Rows adds columns to a table, and filters, sorts and trims it.
var Rows = stages.Define("rows",
	"Keeps some of a table's rows and columns, in a chosen order, and computes new columns.", rows)

// formula is an expression that gives a value for each row.
type formula = stages.Expr[stages.Row, any]

type rowsIn struct {
	Table   *stages.Table                 `xp:"table" doc:"what to choose from"`
	Compute stages.Labelled[formula]      `xp:"compute,optional,column" doc:"a map from new columns' names to expressions, each of which sees the columns before it; the other settings see them all"`
	Where   stages.Expr[stages.Row, bool] `xp:"where,optional,column" doc:"keeps the rows for which this holds; it sees the columns by name"`
	SortBy  []formula                     `xp:"sort_by,optional,column" doc:"a key or a list of keys, smallest first; -NAME is largest first; NaN and empty cells come last"`
	By      []string                      `xp:"by,optional,column" doc:"the columns whose values make a group, within which take counts"`
	Take    *int                          `xp:"take" min:"0" doc:"keeps this many, after sorting"`
	Columns []string                      `xp:"columns,optional,column" doc:"the columns to keep, in order; by default all"`
}

type rowsOut struct {
	Table *stages.Table `xp:"table" doc:"the chosen rows"`
}

func (in rowsIn) Reshape(columns []string) []string {
	if len(in.Columns) > 0 {
		return in.Columns
	}
	return slices.Concat(columns, in.Compute.Labels())
}

func rows(ctx context.Context, w *stages.Work, in rowsIn) (rowsOut, error) {
	table := in.Table
	all, err := stats.AllRows(ctx, w, table)
	if err != nil {
		return rowsOut{}, err
	}
	for _, entry := range in.Compute {
		table, err = compute(ctx, w, table, all, entry.Label, entry.Value)
		if err != nil {
			return rowsOut{}, err
		}
	}
	columns, err := stats.Columns(table, "columns", in.Columns...)
	if err != nil {
		return rowsOut{}, err
	}
	kept, err := in.filter(ctx, w, table, all)
	if err != nil {
		return rowsOut{}, err
	}
	kept, err = in.sortAndTake(ctx, w, table, kept)
	if err != nil {
		return rowsOut{}, err
	}
	table, err = in.pick(ctx, w, table, kept, columns)
	return rowsOut{table}, err
}

// pick returns a table of some rows, with the given columns or else all.
func (in rowsIn) pick(
	ctx context.Context, w *stages.Work, table *stages.Table, rows stats.Rows, columns []int,
) (*stages.Table, error) {
	narrowed := func(t *stages.Table) *stages.Table {
		if len(columns) == 0 {
			return t
		}
		return t.PickColumns(columns)
	}
	judgedBy := in.judgedBy(table)
	if judgedBy == nil {
		return pickRows(ctx, w, narrowed(table), rows) // the columns go first, so that less is copied
	}
	picked, err := pickRows(ctx, w, table, rows) // whole, since those that it is judged by may not be kept
	if err != nil {
		return nil, err
	}
	addRunsOf(picked, judgedBy)
	return narrowed(picked), nil
}

// judgedBy returns the measured columns that decide which rows are taken, if the table has runs to keep track of.
func (in rowsIn) judgedBy(table *stages.Table) (columns []int) {
	if in.Take == nil || !table.HasRuns() {
		return nil
	}
	for _, key := range in.SortBy {
		for _, c := range mentionedColumns(key.Text(), table) {
			if !table.Columns[c].Parameter {
				columns = append(columns, c)
			}
		}
	}
	return columns
}

// addRunsOf makes each measured column of a new table rest on the runs of some others too. The size of each seed's best
// model is a replicate, although size itself never reads the seed.
func addRunsOf(table *stages.Table, others []int) {
	for c, column := range table.Columns {
		if !column.Parameter && !slices.Contains(others, c) {
			table.WithColumnRuns(column.Name, runsOfFormula(table, append([]int{c}, others...)))
		}
	}
}

// filter returns the rows for which where holds, in the memory of rows.
func (in rowsIn) filter(ctx context.Context, w *stages.Work, table *stages.Table, rows stats.Rows) (stats.Rows, error) {
	if !in.Where.Given() {
		return rows, nil
	}
	kept := rows[:0]
	err := evaluate(ctx, w, "where", in.Where, table, rows, func(row int32, holds bool) {
		if holds {
			kept = append(kept, row)
		}
	})
	return kept, err
}

// sortAndTake returns the first rows of each group, all in one order.
func (in rowsIn) sortAndTake(
	ctx context.Context, w *stages.Work, table *stages.Table, rows stats.Rows,
) (stats.Rows, error) {
	by, err := stats.Columns(table, "by", in.By...)
	if err != nil {
		return nil, err
	}
	order, err := newOrdering(ctx, w, in.SortBy, table, rows)
	if err != nil {
		return nil, err
	}
	if in.Take == nil {
		return order.first(rows, len(rows)), nil
	}
	groups, err := stats.Group(ctx, w, table, rows, by)
	if err != nil {
		return nil, err
	}
	var kept stats.Rows
	for group := range groups.Len() {
		kept = append(kept, order.first(groups.Rows(group), *in.Take)...)
	}
	slices.SortFunc(kept, order.compare)
	return kept, nil
}

func pickRows(ctx context.Context, w *stages.Work, table *stages.Table, rows stats.Rows) (*stages.Table, error) {
	// A gathered table holds a parameter once for each point, and the copy holds it for each row.
	const cellBytes, originBytes, positionBytes = 9, 16, 8
	rowBytes := float64(table.MemorySize()) / float64(max(1, table.Len()))
	rowBytes = max(rowBytes, float64(cellBytes*len(table.Columns))) + originBytes + positionBytes
	if err := w.Reserve(ctx, "the chosen rows", rowBytes*float64(len(rows))); err != nil {
		return nil, err
	}
	positions := make([]int, len(rows))
	for i, row := range rows {
		positions[i] = int(row)
	}
	return table.PickRows(positions), nil
}
