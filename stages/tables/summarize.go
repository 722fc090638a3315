// Package tables has the stages that make one table from another: rows, summarize and compare.
package tables

import (
	"context"
	"math"
	"slices"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/internal/stats"
)

// Summarize gives the mean and spread of groups of rows.
var Summarize = stages.Define("summarize",
	"Gives the mean and spread of a table's numbers, for each group of rows.", summarize)

type summarizeIn struct {
	Table   *stages.Table `xp:"table" doc:"what to summarize"`
	By      []string      `xp:"by,optional,column" doc:"the columns whose values make a group; without them all rows are one"`
	Columns []string      `xp:"columns,optional,column" doc:"the columns to summarize; by default every other column of numbers"`
	SkipNaN bool          `xp:"skip_nan" default:"false" doc:"leaves NaN out; otherwise one NaN makes its group's statistics NaN"`
}

type summarizeOut struct {
	Table *stages.Table `xp:"table" doc:"a row for each group, in the order first seen: the by columns, n, and NAME_mean, NAME_sd, NAME_min, NAME_max and NAME_ci95 (half the interval's width)"`
}

func summaryNames(column string) []string {
	return []string{column + "_mean", column + "_sd", column + "_min", column + "_max", column + "_ci95"}
}

func (in summarizeIn) Reshape(columns []string) []string {
	if in.Columns != nil {
		columns = in.Columns
	}
	names := append(slices.Clone(in.By), "n")
	for _, column := range columns {
		names = append(names, summaryNames(column)...)
	}
	return distinctNames(names)
}

func summarize(ctx context.Context, w *stages.Work, in summarizeIn) (summarizeOut, error) {
	by, err := stats.Columns(in.Table, "by", in.By...)
	if err != nil {
		return summarizeOut{}, err
	}
	columns, counted, err := in.chooseColumns(by)
	if err != nil {
		return summarizeOut{}, err
	}
	groups, err := stats.GroupAll(ctx, w, in.Table, by)
	if err != nil {
		return summarizeOut{}, err
	}
	if err := w.Reserve(ctx, "the summary", summaryBytes(w, groups, len(by), len(columns))); err != nil {
		return summarizeOut{}, err
	}

	sizes := make([]int, groups.Len())
	for group := range sizes {
		sizes[group] = len(stats.OncePerRun(in.Table, stages.WholeRow, groups.Rows(group)))
	}
	out := newGroupTable(in.Table, by, groups)
	n := out.add("n", stages.WholeRow)
	summaries := make([]summary, groups.Len())
	for i, c := range columns {
		if err := in.summarizeColumn(ctx, w, c, groups, summaries); err != nil {
			return summarizeOut{}, err
		}
		addSummaries(out, c, summaries)
		if i < counted {
			var empty emptyCells
			for group, s := range summaries {
				sizes[group] = min(sizes[group], s.N)
				empty.add(group, s.empty)
			}
			out.noteEmpty(w, in.Table.Columns[c].Name, empty)
		}
	}
	for _, size := range sizes {
		n.AppendInt(size)
	}
	return summarizeOut{out.finish(w)}, nil
}

// chooseColumns returns the columns to summarize, of which the first counted decide n.
func (in summarizeIn) chooseColumns(by []int) (columns []int, counted int, err error) {
	if in.Columns != nil {
		columns, err = stats.NumericColumns(in.Table, "columns", in.Columns...)
		return columns, len(columns), err
	}
	var measured, parameters []int
	for c, column := range in.Table.Columns {
		switch {
		case !column.Kind.Numeric() || slices.Contains(by, c):
		case column.Parameter:
			parameters = append(parameters, c)
		default:
			measured = append(measured, c)
		}
	}
	// Few readers want the mean of a seed, and a parameter that is null takes no replicate away.
	return append(measured, parameters...), len(measured), nil
}

// summaryBytes returns the memory of the result, and of the values of the groups that are in hand at once.
func summaryBytes(w *stages.Work, groups stats.Groups, by, columns int) float64 {
	const cellBytes, groupBytes, rowBytes = 9, 80, 12
	eachGroup := groupBytes + cellBytes*(by+1+5*columns)
	inHand := groups.Largest() * min(w.Threads(), groups.Len())
	return float64(groups.Len())*float64(eachGroup) + rowBytes*float64(inHand)
}

// summary describes one column of one group.
type summary struct {
	stats.Sample
	ci95           float64
	empty          int // the cells that were skipped
	minRow, maxRow int // where the extremes are, so that integers stay exact
}

// summarizeColumn fills in a summary for each group.
func (in summarizeIn) summarizeColumn(
	ctx context.Context, w *stages.Work, c int, groups stats.Groups, summaries []summary,
) error {
	readers := make([]*stats.Values, w.Threads())
	for worker := range readers {
		readers[worker] = stats.NewValues(in.Table, c, in.SkipNaN)
	}
	err := w.Each(ctx, groups.Len(), 1+groups.Len()/64, func(worker, from, to int) error {
		column := in.Table.Reader(c)
		for group := from; group < to; group++ {
			values := readers[worker]
			rows := values.OncePerRun(groups.Rows(group))
			s := summary{Sample: values.Describe(rows)}
			s.empty = values.CountEmpty(groups.Rows(group))
			s.ci95 = s.CI95()
			s.minRow, s.maxRow = extremeRows(column, rows)
			summaries[group] = s
		}
		return nil
	})
	nans := 0
	for _, values := range readers {
		nans += values.NaNs
	}
	noteNaNs(w, in.Table.Columns[c].Name, nans, in.SkipNaN)
	return err
}

// extremeRows returns the rows of the least and the greatest number other than NaN, or −1 if there is none.
func extremeRows(column *stages.ColumnReader, rows stats.Rows) (minRow, maxRow int) {
	minRow, maxRow = -1, -1
	var least, greatest float64
	for _, position := range rows {
		row := int(position)
		value, isNumber := column.Number(row)
		if !isNumber || math.IsNaN(value) {
			continue
		}
		mayBeRounded := math.Abs(value) >= 1<<53
		if minRow < 0 || value < least || mayBeRounded && compareRows(column, row, minRow) < 0 {
			minRow = row
			least = value
		}
		if maxRow < 0 || value > greatest || mayBeRounded && compareRows(column, row, maxRow) > 0 {
			maxRow = row
			greatest = value
		}
	}
	return minRow, maxRow
}

func compareRows(column *stages.ColumnReader, a, b int) int {
	return stages.CompareCells(column.Cell(a), column.Cell(b))
}

func addSummaries(out *groupTable, c int, summaries []summary) {
	names := summaryNames(out.source.Columns[c].Name)
	mean := out.add(names[0], c)
	sd := out.add(names[1], c)
	least := out.add(names[2], c)
	greatest := out.add(names[3], c)
	ci95 := out.add(names[4], c)

	column := out.source.Reader(c)
	for _, s := range summaries {
		appendIf(mean, s.N > 0, s.Mean)
		appendIf(sd, s.N > 1, s.SD)
		appendIf(ci95, s.N > 1, s.ci95)
		if s.N == 0 || math.IsNaN(s.Min) {
			appendIf(least, s.N > 0, s.Min)
			appendIf(greatest, s.N > 0, s.Max)
			continue
		}
		least.Append(column.Cell(s.minRow))
		greatest.Append(column.Cell(s.maxRow))
	}
}
