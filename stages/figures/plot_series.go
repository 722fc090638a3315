package figures

import (
	"context"
	"slices"
	"unsafe"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/figures/internal/chart"
	"github.com/xp/xp/stages/internal/stats"
)

// fillSeries gives the chart a series for each table, each group of its rows and each y, in that order.
func (p *plotter) fillSeries(ctx context.Context) error {
	c := p.chart
	across, err := p.xCategories(ctx)
	if err != nil {
		return err
	}
	c.X.Whole = true
	c.Y.Whole = true
	for _, source := range p.sources {
		groups, err := orderedGroups(ctx, p.work, source.Table, source.rows, source.series)
		if err != nil {
			return err
		}
		placer := &placer{source: source, column: source.Reader(source.x), categories: across, log: p.LogX}
		for _, rows := range groups {
			if err := p.addGroup(ctx, placer, rows); err != nil {
				return err
			}
		}
	}
	if len(p.sources) == 1 && len(p.Y) == 1 && len(p.Series) == 1 {
		source := p.sources[0]
		c.Graded = source.Columns[source.series[0]].Kind.Numeric()
	}
	c.Remark = p.tally.remark(p.describeMarks(), "×")
	return nil
}

// xCategories returns the places along the x axis, or nil if it is an axis of numbers.
func (p *plotter) xCategories(ctx context.Context) (*categories, error) {
	isText := slices.ContainsFunc(p.sources, func(s *plotSource) bool { return !s.Columns[s.x].Kind.Numeric() })
	if isText && p.scalesX() {
		return nil, stages.BadSetting("x", "log_x, x_min and x_max need numbers, and the column %q holds text", p.X)
	}
	if !isText && !p.evenSteps() {
		return nil, nil
	}
	across := new(categories)
	for _, source := range p.sources {
		if err := across.addColumn(ctx, p.work, source, source.x); err != nil {
			return nil, err
		}
	}
	across.sort()
	p.chart.X.Categories = across.labels()
	return across, nil
}

func (p *plotter) describeMarks() string {
	if p.kind() == chart.Box {
		return "median and quartiles"
	}
	if p.kind() == chart.Line && len(p.chart.Labels) > chart.MostBands && p.Band != "none" && p.tally.most > 1 {
		p.work.Note("drew no bands, since there are more than %d lines", chart.MostBands)
		return bandRemarks["none"]
	}
	return bandRemarks[p.Band]
}

// addGroup adds a series for each y of some rows, in each panel where they have something to show.
func (p *plotter) addGroup(ctx context.Context, placer *placer, rows stats.Rows) error {
	source := placer.source
	facets, err := stats.Group(ctx, p.work, source.Table, rows, source.facet)
	if err != nil {
		return err
	}
	split := make([]places, facets.Len())
	for facet := range split {
		split[facet], err = placer.split(ctx, p.work, p.kind(), facets.Rows(facet))
		if err != nil {
			return err
		}
	}
	for _, y := range source.y {
		values := stats.NewValues(source.Table, y, p.SkipNaN)
		index := len(p.chart.Labels)
		drawn := false
		for facet, places := range split {
			series, err := p.newSeries(ctx, places, values)
			if err != nil {
				return err
			}
			if series.Empty() {
				continue
			}
			drawn = true
			series.Index = index
			panel := p.panelAt(source, facets.First(facet))
			panel.Series = append(panel.Series, series)
		}
		if drawn {
			p.chart.Labels = append(p.chart.Labels, source.seriesLabel(int(rows[0]), y))
		}
		p.tally.nans += values.NaNs
	}
	return nil
}

func (p *plotter) newSeries(ctx context.Context, places places, values *stats.Values) (chart.Series, error) {
	var series chart.Series
	const valueBytes = 12
	markBytes := unsafe.Sizeof(chart.Point{})
	if p.kind() == chart.Box {
		markBytes += unsafe.Sizeof(chart.Quartiles{})
	}
	err := p.work.Reserve(ctx, "the plot", float64(places.count*int(markBytes)+places.largest*valueBytes))
	if err != nil {
		return series, err
	}
	series.Points = make([]chart.Point, 0, places.count)
	for at, rows := range places.all {
		numbers := values.Of(values.OncePerRun(rows), 0)
		switch {
		case len(numbers) == 0 || at.kind == noX:
		case at.kind == notFinite:
			p.tally.noX += len(numbers)
		case at.kind == notPositive:
			p.tally.notPositive += len(numbers)
		default:
			p.addMark(&series, at, numbers)
		}
	}
	return series, nil
}

// addMark adds what stands for the numbers at one place. It may reorder them.
func (p *plotter) addMark(series *chart.Series, at place, numbers []float64) {
	c := p.chart
	if at.kind == aside {
		c.X.Aside = emptyLabel
	}
	c.X.Whole = c.X.Whole && whole(at.x)
	sample := stats.Describe(numbers)
	switch {
	case !stats.Finite(sample.Mean):
		p.tally.notFinite++
		if at.kind == aside {
			series.AsideCross = true
		} else {
			series.Crosses = append(series.Crosses, at.x)
		}
		return
	case p.kind() == chart.Box:
		p.addBox(series, at.x, numbers)
	case p.LogY && sample.Mean <= 0:
		p.tally.notPositive++
		return
	case at.kind == aside:
		series.Aside = append(series.Aside, p.newPoint(0, sample))
	default:
		series.Points = append(series.Points, p.newPoint(at.x, sample))
	}
	p.tally.shown++
	p.tally.addSample(sample.N)
}

// newPoint returns a sample's mean, with the spread that band asks for.
func (p *plotter) newPoint(x float64, sample stats.Sample) chart.Point {
	p.chart.Y.Whole = p.chart.Y.Whole && whole(sample.Mean)
	point := chart.Point{X: x, Y: sample.Mean, Low: sample.Mean, High: sample.Mean}
	if sample.N == 1 {
		return point
	}
	switch p.Band {
	case "sd":
		point.Low, point.High = sample.Mean-sample.SD, sample.Mean+sample.SD
	case "ci95":
		point.Low, point.High = sample.Mean-sample.CI95(), sample.Mean+sample.CI95()
	case "range":
		point.Low, point.High = sample.Min, sample.Max
	}
	return point
}

// mostDotsInBox is the number of values up to which a box shows them all, since quartiles of so few say little.
const mostDotsInBox = 10

// addBox adds Tukey's box: its whiskers reach the furthest values within 1.5 times its height, and the rest are dots.
func (p *plotter) addBox(series *chart.Series, x float64, numbers []float64) {
	slices.Sort(numbers)
	box := chart.Quartiles{
		X:      x,
		Lower:  stats.Quantile(numbers, 0.25),
		Median: stats.Quantile(numbers, 0.5),
		Upper:  stats.Quantile(numbers, 0.75),
	}
	box.Low, box.High = box.Lower, box.Upper
	reach := float64(1.5 * (box.Upper - box.Lower))
	for i, value := range numbers {
		p.chart.Y.Whole = p.chart.Y.Whole && whole(value)
		within := box.Lower-reach <= value && value <= box.Upper+reach
		if within {
			box.Low = min(box.Low, value)
			box.High = max(box.High, value)
		}
		switch {
		case p.LogY && value <= 0:
			p.tally.notPositive++
		case i > 0 && value == numbers[i-1]:
		case !within || len(numbers) <= mostDotsInBox:
			series.Points = append(series.Points, chart.Point{X: x, Y: value, Low: value, High: value})
		}
	}
	series.Boxes = append(series.Boxes, box)
}
