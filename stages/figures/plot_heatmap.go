package figures

import (
	"cmp"
	"context"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/figures/internal/chart"
	"github.com/xp/xp/stages/internal/stats"
)

func (in plotIn) checkHeatmap() error {
	switch {
	case len(in.Tables) > 1:
		return stages.BadSetting("table", "a heatmap shows one table; use a plot for each")
	case len(in.Y) > 1:
		return stages.BadSetting("y", "a heatmap has one y column, which runs down its side; name the column that colours it as value")
	case len(in.Series) > 0:
		return stages.BadSetting("series", "a heatmap has no series; name the column that colours it as value")
	case in.scalesX() || in.LogY || in.YMin != nil || in.YMax != nil:
		return stages.BadSetting("kind", "a heatmap's cells stand at even steps, so its axes take no log, min or max; remove them")
	}
	return nil
}

// fillCells gives the chart a cell for each pair of x and y that the table has.
func (in plotIn) fillCells(ctx context.Context, w *stages.Work, c *chart.Chart, left *omissions) error {
	table := in.Tables[0].Value
	x, errX := stats.Columns(table, "x", in.X)
	y, errY := stats.Columns(table, "y", in.Y...)
	var value []int
	var errValue error
	if in.Value != "" {
		value, errValue = stats.NumericColumns(table, "value", in.Value)
	}
	if err := cmp.Or(errX, errY, errValue, w.Reserve(ctx, "the plot", 128*float64(table.Len()))); err != nil {
		return err
	}
	var across, down categories
	across.add(table, x[0])
	down.add(table, y[0])
	c.X.Categories, c.Y.Categories = across.settle(), down.settle()
	c.Value = chart.Axis{Title: cmp.Or(in.Value, "rows"), Log: in.LogValue, Whole: true}

	var sizes sampleSizes
	var values []float64
	for _, group := range stats.Group(table, []int{x[0], y[0]}) {
		column, hasX := across.place(table.Cell(group[0], x[0]))
		row, hasY := down.place(table.Cell(group[0], y[0]))
		if values = values[:0]; value == nil {
			values, group = append(values, float64(len(group))), nil
		}
		for _, i := range group {
			if number, shown := left.number(table.Cell(i, value[0]), in.LogValue); shown {
				values = append(values, number)
			}
		}
		if hasX && hasY && len(values) > 0 {
			mean := stats.Describe(values).Mean
			c.Cells, c.Value.Whole = append(c.Cells, chart.Cell{X: column, Y: row, Value: mean}), c.Value.Whole && whole(mean)
			sizes.add(len(values))
		}
	}
	left.shown, c.Remark = len(c.Cells), sizes.remark("none")
	return nil
}
