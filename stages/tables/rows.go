package tables

import (
	"context"
	"slices"
	"strings"
	"unicode"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/internal/slice"
	"github.com/xp/xp/stages/internal/stats"
)

// Rows filters, sorts and trims a table.
var Rows = stages.Define("rows", "Keeps some of a table's rows and columns, in a chosen order.", rows)

type rowsIn struct {
	Table   *stages.Table                  `xp:"table" doc:"what to choose from"`
	Where   stages.Expr[stages.Row, bool]  `xp:"where,optional,column" doc:"keeps the rows for which this holds; it sees the columns by name"`
	SortBy  []stages.Expr[stages.Row, any] `xp:"sort_by,optional,column" doc:"a key or a list of keys, smallest first; -NAME is largest first; empty cells come last"`
	Take    *int                           `xp:"take" min:"0" doc:"keeps this many, after sorting"`
	Columns []string                       `xp:"columns,optional,column" doc:"the columns to keep, in order; by default all"`
}

type rowsOut struct {
	Table *stages.Table `xp:"table" doc:"the chosen rows"`
}

func (in rowsIn) Reshape(columns []string) []string {
	if len(in.Columns) > 0 {
		return in.Columns
	}
	return columns
}

func rows(ctx context.Context, w *stages.Work, in rowsIn) (rowsOut, error) {
	columns, err := stats.Columns(in.Table, "columns", in.Columns...)
	if err != nil {
		return rowsOut{}, err
	}
	kept := slice.UpTo(in.Table.Len())
	if in.Where.Given() {
		holds, err := evaluate(ctx, w, "where", in.Where, in.Table, kept)
		if err != nil {
			return rowsOut{}, err
		}
		kept = slices.DeleteFunc(kept, func(i int) bool { return !holds[i] })
	}
	take := len(kept)
	if in.Take != nil {
		take = min(take, *in.Take)
	}
	if len(in.SortBy) > 0 {
		keys := make([]sortKey, len(in.SortBy))
		for k, expr := range in.SortBy {
			if keys[k], err = newSortKey(ctx, w, expr, in.Table, kept); err != nil {
				return rowsOut{}, err
			}
		}
		kept = sortFirst(kept, keys, take)
	}

	out := in.Table
	if len(columns) > 0 {
		out = out.PickColumns(columns)
	}
	return rowsOut{out.PickRows(kept[:take])}, ctx.Err()
}

// evaluate returns the expression's value at each of the given rows, by the row's position in the table.
// Where it fails for want of a cell, as a comparison does at a sweep's failed point, its value is false or empty.
func evaluate[R any](ctx context.Context, w *stages.Work, setting string, expr stages.Expr[stages.Row, R], table *stages.Table, positions []int) ([]R, error) {
	var named []int
	for c, column := range table.Columns {
		if mentions(expr.Text(), column.Name) {
			named = append(named, c)
		}
	}
	values := make([]R, table.Len())
	return values, w.Each(ctx, len(positions), 8192, func(_, from, to int) error {
		run, env := expr.Evaluator(), stages.Row{}
		for _, i := range positions[from:to] {
			row := table.RowCells(i)
			for c, column := range table.Columns {
				env[column.Name] = row[c]
			}
			value, err := run(env)
			if err == nil {
				values[i] = value
			} else if !slices.ContainsFunc(named, func(c int) bool { return row[c] == nil }) {
				return stages.BadSetting(setting, "%s fails for row %d: %v", setting, i+1, err)
			}
		}
		return nil
	})
}

// mentions reports whether name stands in text as a whole word.
func mentions(text, name string) bool {
	spaced := func(s string) string {
		return " " + strings.Join(strings.FieldsFunc(s, func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }), " ") + " "
	}
	return strings.Contains(spaced(text), spaced(name))
}
