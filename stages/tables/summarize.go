// Package tables has the stages that reshape tables: rows and summarize.
package tables

import (
	"context"
	"slices"
	"sync/atomic"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/internal/stats"
)

// Summarize gives the mean and spread of groups of rows.
var Summarize = stages.Define("summarize", "Gives the mean and spread of a table's numbers, for each group of rows.", summarize)

type summarizeIn struct {
	Table   *stages.Table `xp:"table" doc:"what to summarize"`
	By      []string      `xp:"by,optional,column" doc:"the columns whose values make a group; without them all rows are one"`
	Columns []string      `xp:"columns,optional,column" doc:"the columns to summarize; by default every other column of numbers"`
}

type summarizeOut struct {
	Table *stages.Table `xp:"table" doc:"a row for each group, in the order first seen: the by columns, n, and NAME_mean, NAME_sd, NAME_min, NAME_max and NAME_ci95 (half the interval's width)"`
}

func summarize(ctx context.Context, w *stages.Work, in summarizeIn) (summarizeOut, error) {
	by, err := stats.Columns(in.Table, "by", in.By...)
	if err != nil {
		return summarizeOut{}, err
	}
	measured, err := in.measured(by)
	if err != nil {
		return summarizeOut{}, err
	}
	groups := stats.Group(in.Table, by)
	columns := summaryColumns(w, in.Table, by, measured)
	rows := make([][]any, len(groups))
	width := len(columns)
	cells, err := stages.Make[any](ctx, w, "the summary", len(groups), width)
	if err != nil {
		return summarizeOut{}, err
	}

	notFinite := make([]atomic.Int64, len(measured))
	err = w.Each(ctx, len(groups), 1+len(groups)/64, func(_, from, to int) error {
		var values []float64
		for g := from; g < to; g++ {
			row := cells[g*width : g*width : (g+1)*width]
			for _, c := range by {
				row = append(row, in.Table.Cell(groups[g][0], c))
			}
			row = append(row, len(groups[g]))
			for m, c := range measured {
				var least, most any
				values = values[:0]
				for _, i := range groups[g] {
					cell := in.Table.Cell(i, c)
					if value, isNumber := stages.Number(cell); isNumber && stats.Finite(value) {
						values = append(values, value)
						least, most = extreme(least, cell, value, -1), extreme(most, cell, value, +1)
					} else if isNumber {
						notFinite[m].Add(1)
					}
				}
				mean, sd, ci95 := moments(values)
				row = append(row, mean, sd, least, most, ci95)
			}
			rows[g] = row
		}
		return nil
	})
	for m, c := range measured {
		if count := notFinite[m].Load(); count > 0 {
			w.Note("left out the NaN or infinite values of %s: %d of %d rows", in.Table.Columns[c].Name, count, in.Table.Len())
		}
	}
	out := stages.NewTable(make([]string, width), rows)
	out.Columns = columns
	return summarizeOut{out}, err
}

func (in summarizeIn) Reshape(columns []string) []string {
	if in.Columns != nil {
		columns = in.Columns
	}
	table := stages.NewTable(slices.Concat(in.By, columns), nil)
	positions := make([]int, len(table.Columns))
	for c := range positions {
		positions[c] = c
	}
	summary := stages.Table{Columns: summaryColumns(new(stages.Work), table, positions[:len(in.By)], positions[len(in.By):])}
	return summary.Names()
}

// measured returns the columns to summarize.
func (in summarizeIn) measured(by []int) (columns []int, err error) {
	if in.Columns != nil {
		return stats.NumericColumns(in.Table, "columns", in.Columns...)
	}
	// What was measured comes first, since few readers want the mean of a seed.
	for _, parameter := range []bool{false, true} {
		for c, column := range in.Table.Columns {
			if column.Parameter == parameter && column.Kind.Numeric() && !slices.Contains(by, c) {
				columns = append(columns, c)
			}
		}
	}
	return columns, nil
}

func summaryColumns(w *stages.Work, table *stages.Table, by, measured []int) (columns []stages.Column) {
	taken := map[string]bool{}
	add := func(wanted string, kind stages.CellKind) {
		name := wanted
		for taken[name] {
			name += "_"
		}
		if name != wanted {
			w.Note("%s is one of the by columns, so the summary's own %[1]s is called %s", wanted, name)
		}
		taken[name] = true
		columns = append(columns, stages.Column{Name: name, Kind: kind})
	}
	for _, c := range by {
		add(table.Columns[c].Name, table.Columns[c].Kind)
	}
	add("n", stages.IntCells)
	for _, c := range measured {
		column := table.Columns[c]
		add(column.Name+"_mean", stages.FloatCells)
		add(column.Name+"_sd", stages.FloatCells)
		add(column.Name+"_min", column.Kind)
		add(column.Name+"_max", column.Kind)
		add(column.Name+"_ci95", stages.FloatCells)
	}
	return columns
}

// extreme returns whichever of two cells lies further in a direction, as it is, so that integers stay integers.
func extreme(best, cell any, value, direction float64) any {
	if known, given := stages.Number(best); given && direction*known >= direction*value {
		return best
	}
	return cell
}

// moments returns cells, which are empty where there are too few values to say.
func moments(values []float64) (mean, sd, ci95 any) {
	if len(values) == 0 {
		return nil, nil, nil
	}
	sample := stats.Describe(values)
	if sample.N == 1 {
		return sample.Mean, nil, nil
	}
	return sample.Mean, sample.SD, sample.CI95()
}
