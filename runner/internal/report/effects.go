package report

import (
	"math"
	"slices"

	"github.com/xp/xp/runner/internal/results"
	"github.com/xp/xp/stages"
)

// This file measures how each metric moves with each swept parameter: the mean and the range of the points that have
// each of its values, whatever their other parameters.

const (
	maxEffectParams  = 16
	maxEffectMetrics = 32
	maxNumberGroups  = 12 // a parameter with more values than this is cut into intervals
	maxNamedGroups   = 40 // one with more names than this has no chart

	// Each point is a dot while there are no more than these. Beyond them a bar shows each group's range.
	maxDottedPoints = 500
	maxDots         = 20_000
)

// effects gathers a group of values for each metric, parameter and group of that parameter's values.
type effects struct {
	params  []*grouping
	metrics []*column
	cells   [][]*effect // by metric, then parameter
	dotted  bool
	leftOut []string // names

	positions []position // of the current point, by parameter
}

// effect is one metric against one parameter.
type effect struct {
	groups []group
	dots   series
}

// group is a metric at the points of one group of a parameter's values.
type group struct {
	count     int
	sum       float64 // NaN if any value is: a setting that diverges must not look good by its survivors
	low, high float64 // of the finite values
	sumOfX    float64
}

func newEffects(found *survey) *effects {
	e := new(effects)
	for _, param := range found.swept() {
		switch {
		case !param.varies:
		case len(e.params) == maxEffectParams, !param.numeric() && len(param.levels) > maxNamedGroups:
			e.leftOut = append(e.leftOut, param.name)
		default:
			e.params = append(e.params, newGrouping(param, found.settingCount()))
		}
	}
	for _, metric := range found.comparedMetrics() {
		if len(e.metrics) == maxEffectMetrics {
			e.leftOut = append(e.leftOut, metric.name)
			continue
		}
		var row []*effect
		for _, param := range e.params {
			empty := group{low: math.Inf(1), high: math.Inf(-1)}
			row = append(row, &effect{groups: slices.Repeat([]group{empty}, len(param.labels))})
		}
		e.metrics = append(e.metrics, metric)
		e.cells = append(e.cells, row)
	}
	points := found.header.PointCount
	e.dotted = points <= maxDottedPoints && points*len(e.params)*len(e.metrics) <= maxDots
	e.positions = make([]position, len(e.params))
	return e
}

func (e *effects) add(point *results.Point) {
	for p, param := range e.params {
		value, _ := point.Params.Get(param.name)
		e.positions[p] = param.positionOf(results.AsCell(value))
	}
	for m, metric := range e.metrics {
		value, _ := point.Metrics.Get(metric.name)
		y, isNumber := stages.Number(value)
		if !isNumber {
			continue
		}
		for p, at := range e.positions {
			if at.group == noGroup {
				continue
			}
			cell := e.cells[m][p]
			cell.groups[at.group].add(at.x, y)
			if e.dotted && isFinite(y) {
				cell.dots.add(at.x, y)
			}
		}
	}
}

func (g *group) add(x, y float64) {
	g.count++
	g.sum += y
	g.sumOfX += x
	if isFinite(y) {
		g.low = min(g.low, y)
		g.high = max(g.high, y)
	}
}

func (g group) mean() float64 { return g.sum / float64(g.count) }

type effectsView struct {
	Metrics []metricEffects
	Dotted  bool
	LeftOut []string
}

type metricEffects struct {
	Name   string
	Charts []string // as JSON
	Table  table    // the same in numbers
}

func (e *effects) view() effectsView {
	view := effectsView{Dotted: e.dotted, LeftOut: e.leftOut}
	if len(e.params) == 0 {
		return view
	}
	for m, metric := range e.metrics {
		own := metricEffects{Name: metric.name}
		var rows [][]any
		for p, param := range e.params {
			own.Charts = append(own.Charts, asJSON(e.cells[m][p].chart(param, metric, e.dotted)))
			rows = append(rows, e.cells[m][p].rows(param)...)
		}
		names := []string{"parameter", "value", "points", "mean", "lowest", "highest"}
		own.Table = newTable(stages.NewTable(names, rows), maxRows)
		view.Metrics = append(view.Metrics, own)
	}
	return view
}

func (f *effect) chart(param *grouping, metric *column, dotted bool) chart {
	means := series{Mark: meansMark}
	ranges := series{Mark: rangesMark}
	for _, g := range f.groups {
		if g.count == 0 {
			continue
		}
		x := g.sumOfX / float64(g.count)
		means.add(x, g.mean())
		if g.low < g.high {
			ranges.add(x, g.low)
			ranges.Top = append(ranges.Top, g.high)
		}
	}
	// All of a metric's charts have one scale, so that the parameter that matters most stands out.
	c := chart{X: param.axis, Y: metricAxis(metric), Series: []series{ranges}}
	if dotted {
		c.Series = []series{{Mark: dotsMark, X: f.dots.X, Y: f.dots.Y}}
	}
	if param.joined {
		c.Series = append(c.Series, series{Mark: lineMark, X: means.X, Y: means.Y})
	}
	c.Series = append(c.Series, means)
	return c
}

func metricAxis(metric *column) axis {
	const logRatio = 50
	return axis{Title: metric.name, Log: metric.suitsLogScale(logRatio), Span: numbers{metric.low, metric.high}}
}

func (f *effect) rows(param *grouping) [][]any {
	var rows [][]any
	for i, g := range f.groups {
		row := []any{param.name, param.labels[i], g.count, nil, nil, nil}
		if g.count > 0 {
			row[3] = g.mean()
		}
		if g.low <= g.high {
			row[4] = g.low
			row[5] = g.high
		}
		rows = append(rows, row)
	}
	return rows
}
