package tables

import (
	"context"
	"slices"
	"strings"
	"unicode"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/internal/stats"
)

// Expressions are evaluated a batch of rows at a time, so that only one batch's values are ever boxed.
const (
	rowsInBlock = 8192
	rowsInBatch = 32 * rowsInBlock
)

// evaluate calls use with an expression's value at each of rows, in order.
// Where it fails for want of a cell, as a comparison with a missing metric does, its value is false or empty.
func evaluate[R any](
	ctx context.Context, w *stages.Work, setting string, expr stages.Expr[stages.Row, R],
	table *stages.Table, rows stats.Rows, use func(row int32, value R),
) error {
	named := mentionedColumns(expr.Text(), table)
	values := make([]R, min(len(rows), rowsInBatch))
	w.Expect(len(rows))
	for batch := range slices.Chunk(rows, rowsInBatch) {
		clear(values)
		err := w.Each(ctx, len(batch), rowsInBlock, func(_, from, to int) error {
			run := expr.Evaluator()
			env := newRowEnv(table, named)
			for i := from; i < to; i++ {
				hasEmpty := env.moveTo(int(batch[i]))
				value, err := run(env.row)
				if err == nil {
					values[i] = value
				} else if !hasEmpty {
					return stages.BadSetting(setting, "%s fails for row %d: %v", setting, batch[i]+1, err)
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
		for i, row := range batch {
			use(row, values[i])
		}
		w.Advance(len(batch))
	}
	return nil
}

// rowEnv is what an expression sees of a table: one row at a time.
type rowEnv struct {
	row     stages.Row
	table   *stages.Table
	readers []*stages.ColumnReader
	named   []int
}

func newRowEnv(table *stages.Table, named []int) rowEnv {
	env := rowEnv{row: stages.Row{}, table: table, named: named}
	for c := range table.Columns {
		env.readers = append(env.readers, table.Reader(c))
	}
	return env
}

// moveTo reads a row, and reports whether a cell that the expression names is empty.
func (e rowEnv) moveTo(row int) (hasEmpty bool) {
	for c, column := range e.table.Columns {
		cell := e.readers[c].Cell(row)
		e.row[column.Name] = cell
		if cell == nil && slices.Contains(e.named, c) {
			hasEmpty = true
		}
	}
	return hasEmpty
}

// mentionedColumns returns the columns whose names stand in text as whole words.
func mentionedColumns(text string, table *stages.Table) []int {
	var columns []int
	words := spacedWords(text)
	for c, column := range table.Columns {
		if strings.Contains(words, spacedWords(column.Name)) {
			columns = append(columns, c)
		}
	}
	return columns
}

// spacedWords returns the words of text with one space before, between and after them.
func spacedWords(text string) string {
	words := strings.FieldsFunc(text, func(r rune) bool {
		return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r)
	})
	return " " + strings.Join(words, " ") + " "
}

// compute returns the table with a column that holds a formula's values.
func compute(
	ctx context.Context, w *stages.Work, table *stages.Table, all stats.Rows, name string, expr formula,
) (*stages.Table, error) {
	const cellBytes = 34 // a gathered table takes a copy, and each cell may have a run
	if err := w.Reserve(ctx, "the column "+name, cellBytes*float64(len(all))); err != nil {
		return nil, err
	}
	cells := new(stages.Cells)
	cells.Grow(len(all))
	if c := slices.Index(table.Names(), strings.TrimSpace(expr.Text())); c >= 0 {
		column := table.Reader(c) // a column under another name keeps its spellings
		for row := range table.Len() {
			column.AppendTo(cells, row)
		}
	} else {
		err := evaluate(ctx, w, "compute", expr, table, all, func(_ int32, value any) { cells.Append(asCell(value)) })
		if err != nil {
			return nil, err
		}
	}

	// What follows from parameters alone, such as a method's name for a paper, is a parameter too.
	named := mentionedColumns(expr.Text(), table)
	measured := slices.ContainsFunc(named, func(c int) bool { return !table.Columns[c].Parameter })
	result := table.WithColumn(name, cells)
	result.Columns[slices.Index(result.Names(), name)].Parameter = len(named) > 0 && !measured
	if !table.HasRuns() {
		return result, nil
	}
	if !measured {
		named = []int{stages.WholeRow}
	}
	return result.WithColumnRuns(name, runsOfFormula(table, named)), nil
}

// runsOfFormula returns the same number for rows in which the named columns have the same runs or, if they are
// parameters, the same values.
func runsOfFormula(table *stages.Table, named []int) []int {
	runs := make([]int, table.Len())
	for _, c := range named {
		type step struct {
			soFar int
			run   int64
			cell  string
		}
		var numbers stats.Numbering[step]
		originOf := table.Origins(c)
		for row := range runs {
			next := step{soFar: runs[row]}
			if c != stages.WholeRow && table.Columns[c].Parameter {
				next.cell = stages.FormatCell(table.Cell(row, c))
			} else {
				_, next.run = originOf(row)
			}
			runs[row] = numbers.Number(next)
		}
	}
	return runs
}

// asCell writes lists and maps as JSON.
func asCell(value any) any {
	switch value.(type) {
	case nil, int, float64, bool, string:
		return value
	}
	return stages.FormatCell(value)
}
