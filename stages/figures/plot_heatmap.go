package figures

import (
	"cmp"
	"context"
	"slices"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/figures/internal/chart"
	"github.com/xp/xp/stages/internal/stats"
)

func (in plotIn) checkHeatmap() error {
	switch {
	case len(in.Tables) > 1:
		return stages.BadSetting("table", "a heatmap shows one table; use a plot for each")
	case len(in.Y) > 1:
		return stages.BadSetting("y",
			"a heatmap has one y column, which runs down its side; name the column that colours it as value")
	case len(in.Series) > 0:
		return stages.BadSetting("series", "a heatmap has no series; name the column that colours it as value")
	case in.scalesX() || in.LogY || in.YMin != nil || in.YMax != nil || in.FreeY:
		return stages.BadSetting("kind",
			"a heatmap's cells stand at even steps, so its axes take no log, min, max or free_y; remove them")
	}
	return nil
}

// fillCells gives each panel a cell for each pair of x and y that its rows have.
func (p *plotter) fillCells(ctx context.Context) error {
	c := p.chart
	c.Value = chart.Axis{Title: cmp.Or(p.Value, "rows"), Log: p.LogValue, Whole: true}
	if len(p.sources) == 0 {
		return nil
	}
	source := p.sources[0]
	var values *stats.Values
	shownColumn := stages.WholeRow
	if p.Value != "" {
		column, err := stats.NumericColumns(source.Table, "value", p.Value)
		if err != nil {
			return err
		}
		shownColumn = column[0]
		values = stats.NewValues(source.Table, shownColumn, p.SkipNaN)
	}
	columns := slices.Concat(source.facet, source.y, []int{source.x})
	groups, err := stats.Group(ctx, p.work, source.Table, source.rows, columns)
	if err != nil {
		return err
	}
	const cellBytes, rowBytes = 192, 12
	if err := p.work.Reserve(ctx, "the plot", float64(cellBytes*groups.Len()+rowBytes*groups.Largest())); err != nil {
		return err
	}

	x := source.Reader(source.x)
	y := source.Reader(source.y[0])
	var across, down categories
	for group := range groups.Len() {
		across.add(x, groups.First(group))
		down.add(y, groups.First(group))
	}
	across.sort()
	down.sort()
	across.follow(&down)
	c.X.Categories = across.labels()
	c.Y.Categories = down.labels()

	for group := range groups.Len() {
		value, shown := p.cellValue(stats.OncePerRun(source.Table, shownColumn, groups.Rows(group)), values)
		if !shown {
			continue
		}
		first := groups.First(group)
		panel := p.panelAt(source, first)
		panel.Cells = append(panel.Cells, chart.Cell{X: across.place(x, first), Y: down.place(y, first), Value: value})
	}
	if values != nil {
		p.tally.nans = values.NaNs
	}
	c.Remark = p.tally.remark("mean", "grey:")
	return nil
}

// cellValue returns the mean of the rows' values, or without values the number of rows.
func (p *plotter) cellValue(rows stats.Rows, values *stats.Values) (value float64, shown bool) {
	sample := stats.Sample{N: 1, Mean: float64(len(rows))}
	if values != nil {
		sample = values.Describe(rows)
	}
	switch {
	case sample.N == 0:
		return 0, false
	case !stats.Finite(sample.Mean):
		p.tally.notFinite++
		return sample.Mean, true
	case p.LogValue && sample.Mean <= 0:
		p.tally.notPositive++
		return 0, false
	}
	p.tally.shown++
	p.tally.addSample(sample.N)
	p.chart.Value.Whole = p.chart.Value.Whole && whole(sample.Mean)
	return sample.Mean, true
}
