package figures

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/figures/internal/chart"
	"github.com/xp/xp/stages/internal/stats"
)

// plotted is one table, with the positions of the columns that a plot names.
type plotted struct {
	*stages.Table
	label     string
	x         int
	y, series []int
}

func (in plotIn) plotted() ([]plotted, error) {
	var tables []plotted
	for _, entry := range in.Tables {
		if entry.Value.Len() == 0 && len(entry.Value.Columns) == 0 {
			continue
		}
		x, errX := stats.Columns(entry.Value, "x", in.X)
		y, errY := stats.NumericColumns(entry.Value, "y", in.Y...)
		series, errSeries := stats.Columns(entry.Value, "series", in.Series...)
		if err := cmp.Or(errX, errY, errSeries); err != nil {
			if entry.Label != "" {
				err = fmt.Errorf("in %s, %w", entry.Label, err)
			}
			return nil, err
		}
		tables = append(tables, plotted{entry.Value, entry.Label, x[0], y, series})
	}
	return tables, nil
}

// fillSeries gives the chart a series for each table, each group of its rows and each y, in that order.
func (in plotIn) fillSeries(ctx context.Context, w *stages.Work, c *chart.Chart, left *omissions) error {
	tables, err := in.plotted()
	if err != nil {
		return err
	}
	var across *categories
	textX := slices.ContainsFunc(tables, func(t plotted) bool { return !t.Columns[t.x].Kind.Numeric() })
	if textX && in.scalesX() {
		return stages.BadSetting("x", "log_x, x_min and x_max need numbers, and the column %q holds text", in.X)
	}
	if textX || c.Kind == chart.Bar {
		across = new(categories)
		for _, t := range tables {
			across.add(t.Table, t.x)
		}
		c.X.Categories = across.settle()
	}
	c.Graded = len(tables) == 1 && len(in.Y) == 1 && len(in.Series) == 1 && tables[0].Columns[tables[0].series[0]].Kind.Numeric()

	var pooled sampleSizes
	c.X.Whole, c.Y.Whole = true, true
	for _, t := range tables {
		if err := w.Reserve(ctx, "the plot", 96*float64(t.Len())*float64(len(t.y))); err != nil {
			return err
		}
		for _, group := range orderedGroups(t.Table, t.series) {
			for _, y := range t.y {
				points := make([]chart.Point, 0, len(group))
				for _, i := range group {
					if point, shown := in.point(t.Cell(i, t.x), t.Cell(i, y), across, left); shown {
						points = append(points, point)
					}
				}
				if c.Kind != chart.Scatter {
					points = pool(points, in.Band, &pooled)
				}
				if len(points) > 0 {
					c.Series = append(c.Series, chart.Series{Label: t.seriesLabel(t.RowCells(group[0]), y), Points: points})
				}
			}
		}
	}
	for _, series := range c.Series {
		for _, p := range series.Points {
			c.X.Whole, c.Y.Whole = c.X.Whole && whole(p.X), c.Y.Whole && whole(p.Y)
		}
	}
	if c.Kind == chart.Line && len(c.Series) > chart.MostBands && in.Band != "none" && pooled.most > 1 {
		w.Note("drew no bands, since there are more than %d lines", chart.MostBands)
		in.Band = "none"
	}
	c.Remark = pooled.remark(in.Band)
	return ctx.Err()
}

func whole(value float64) bool { return value == math.Trunc(value) }

// point returns the place of a row's cells, if the axes have one.
func (in plotIn) point(xCell, yCell any, across *categories, left *omissions) (point chart.Point, shown bool) {
	if across != nil {
		var place int
		place, shown = across.place(xCell)
		point.X = float64(place)
	} else {
		point.X, shown = left.number(xCell, in.LogX)
	}
	if shown {
		point.Y, shown = left.number(yCell, in.LogY)
	}
	if shown {
		left.shown++
	}
	point.Low, point.High = point.Y, point.Y
	return point, shown
}

// seriesLabel names what sets a series apart. Text speaks for itself, and other values follow their column's name.
func (t plotted) seriesLabel(row []any, y int) string {
	var parts []string
	if t.label != "" {
		parts = append(parts, t.label)
	}
	for _, c := range t.series {
		if text, isText := row[c].(string); isText && text != "" {
			parts = append(parts, text)
		} else {
			parts = append(parts, t.Columns[c].Name+" = "+cellLabel(row[c]))
		}
	}
	if len(t.y) > 1 {
		parts = append(parts, t.Columns[y].Name)
	}
	return strings.Join(parts, ", ")
}

// pool sorts points by x, and replaces those that share one with their mean and spread.
func pool(points []chart.Point, band string, sizes *sampleSizes) []chart.Point {
	slices.SortFunc(points, func(a, b chart.Point) int { return cmp.Compare(a.X, b.X) })
	pooled := points[:0]
	var values []float64
	for len(points) > 0 {
		point := points[0]
		for values = values[:0]; len(points) > 0 && points[0].X == point.X; points = points[1:] {
			values = append(values, points[0].Y)
		}
		if sizes.add(len(values)); len(values) > 1 {
			sample := stats.Describe(values)
			point.Y = sample.Mean
			point.Low, point.High = spread(sample, band)
		}
		pooled = append(pooled, point)
	}
	return pooled
}

func spread(sample stats.Sample, band string) (low, high float64) {
	switch band {
	case "sd":
		return sample.Mean - sample.SD, sample.Mean + sample.SD
	case "ci95":
		return sample.Mean - sample.CI95(), sample.Mean + sample.CI95()
	case "range":
		return sample.Min, sample.Max
	}
	return sample.Mean, sample.Mean
}

// sampleSizes is the fewest and the most rows behind one of a plot's means.
type sampleSizes struct{ fewest, most int }

func (s *sampleSizes) add(n int) { s.fewest, s.most = min(cmp.Or(s.fewest, n), n), max(s.most, n) }

// remark says what the means and bands are, if there are any.
func (s sampleSizes) remark(band string) string {
	if s.most < 2 {
		return ""
	}
	what := map[string]string{"sd": "mean ± sd", "ci95": "mean and 95% CI", "range": "mean and range", "none": "mean"}[band]
	if s.fewest == s.most {
		return fmt.Sprintf("%s, n = %d", what, s.most)
	}
	return fmt.Sprintf("%s, n = %d to %d", what, s.fewest, s.most)
}
