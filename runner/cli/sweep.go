package cli

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/xp/xp/runner"
	"github.com/xp/xp/runner/internal/eval"
	"github.com/xp/xp/runner/internal/results"
	"github.com/xp/xp/stages"
)

// This file decides what the terminal shows of a sweep. metrics.csv and the report have all of it.

const (
	fewPoints    = 10 // a sweep of up to this many points lists them, even if it has findings or tables
	maxPoints    = 20 // the most that are listed
	bestSettings = 5
)

// printSweep writes the best settings, or else the points if they are few, or else the summary's small tables.
func (a *app) printSweep(r *runner.Results, tables stages.Labelled[*stages.Table]) {
	hasColumns := len(r.Point(0).Metrics) > 0 || !r.OK()
	switch {
	case r.Best != nil:
		a.printBest(r)
	case hasColumns && (r.PointCount <= fewPoints || len(r.Findings)+len(tables) == 0):
		a.printPoints(r)
	case len(r.Findings) == 0:
		for _, table := range tables {
			a.printSummaryTable(table.Label, table.Value)
		}
	}
}

func (a *app) printBest(r *runner.Results) {
	best := r.Best
	line := fmt.Sprintf("best: %s %s", best.Metric, showCell(best.Value))
	if best.N > 1 {
		line += fmt.Sprintf(", the mean of %d", best.N)
	}
	if best.Label != "" {
		line += ", at " + best.Label
	}
	fmt.Fprintln(a.stdout, line)
	settings := r.Settings()
	if len(settings) == 1 {
		fmt.Fprintln(a.stdout)
		return
	}
	fmt.Fprintln(a.stdout, describeProgress(best, len(settings)))
	a.printUnranked(best.Metric, settings)
	fmt.Fprintln(a.stdout)

	settings = slices.DeleteFunc(settings, func(s runner.Setting) bool { return math.IsNaN(s.Value) })
	slices.SortStableFunc(settings, func(x, y runner.Setting) int {
		if best.Maximize {
			return cmp.Compare(y.Value, x.Value)
		}
		return cmp.Compare(x.Value, y.Value)
	})
	rows := [][]string{append(best.Params.Labels(), best.Metric)}
	for _, setting := range settings[:min(len(settings), bestSettings)] {
		var row []string
		for _, param := range setting.Params {
			row = append(row, showParam(param.Value))
		}
		rows = append(rows, append(row, showCell(setting.Value)))
	}
	a.printTable(rows)
	fmt.Fprintln(a.stdout)
}

// printUnranked names the first setting without a value. A whole model could otherwise vanish from a table unnoticed.
func (a *app) printUnranked(metric string, settings []runner.Setting) {
	unranked := slices.DeleteFunc(slices.Clone(settings), func(s runner.Setting) bool { return !math.IsNaN(s.Value) })
	if len(unranked) > 0 {
		const text = "without a value of %s, and so not ranked: %s, such as %s\n"
		fmt.Fprintf(a.stdout, text, metric, stages.Counted(len(unranked), "setting"), oneLine(unranked[0].Label))
	}
}

// describeProgress says when the best setting came, which tells whether a longer search might pay.
func describeProgress(best *runner.Best, settings int) string {
	last := len(best.Progress) - 1
	text := fmt.Sprintf("it was setting %d of %d", best.Progress[last].Setting, settings)
	if last > 0 {
		before := best.Progress[last-1]
		text += fmt.Sprintf("; the best before it had %s, from setting %d on", showCell(before.Value), before.Setting)
	}
	return text
}

func (a *app) printPoints(r *runner.Results) {
	var points []runner.Point
	for point := range r.Points() {
		if len(points) == maxPoints {
			break
		}
		points = append(points, point)
	}
	rows := [][]string{slices.Concat(r.Swept, points[0].Metrics.Labels(), []string{""})}
	sortPoints(points, len(r.Swept))
	for _, point := range points {
		rows = append(rows, pointRow(point, len(r.Swept)))
	}
	a.printTable(rows)
	if r.PointCount > maxPoints {
		fmt.Fprintf(a.stdout, "  … and %d more in %s\n", r.PointCount-maxPoints, results.MetricsFile)
	}
	fmt.Fprintln(a.stdout)
}

// sortPoints orders points by their swept parameters: numbers by size, and other values as they first came.
func sortPoints(points []runner.Point, swept int) {
	type cell struct {
		column int
		text   string
	}
	firstAt := map[cell]int{}
	for i, point := range slices.Backward(points) {
		for c, param := range point.Params[:swept] {
			firstAt[cell{c, stages.FormatCell(param.Value)}] = i
		}
	}
	rank := func(point runner.Point, c int) (kind int, size float64) {
		value := point.Params[c].Value
		if number, isNumber := stages.Number(value); isNumber {
			return 0, number
		}
		return 1, float64(firstAt[cell{c, stages.FormatCell(value)}])
	}
	slices.SortStableFunc(points, func(x, y runner.Point) (order int) {
		for c := 0; c < swept && order == 0; c++ {
			xKind, xSize := rank(x, c)
			yKind, ySize := rank(y, c)
			order = cmp.Or(xKind-yKind, cmp.Compare(xSize, ySize))
		}
		return order
	})
}

func (a *app) printSummaryTable(name string, table *stages.Table) {
	fmt.Fprintln(a.stdout, name)
	var headings []string
	for _, heading := range table.Names() {
		headings = append(headings, oneLine(heading))
	}
	rows := [][]string{headings}
	for _, cells := range table.AllRows() {
		var row []string
		for c, cell := range cells {
			if table.Columns[c].Parameter {
				row = append(row, showParam(cell))
			} else {
				row = append(row, showCell(cell))
			}
		}
		rows = append(rows, row)
	}
	a.printTable(rows)
	fmt.Fprintln(a.stdout)
}

// bestReport returns the best setting as --json prints it, which is as a manifest has it.
func bestReport(best *runner.Best, settings int) *results.Best {
	params := results.Pairs[any](best.Params)
	report := &results.Best{
		Setting:  results.Setting{Point: best.Point, Label: best.Label, Params: params, N: best.N},
		Goal:     results.Goal{Metric: best.Metric, Maximize: best.Maximize},
		Mean:     results.Cell{Value: eval.Whole(best.Value)},
		Settings: settings,
	}
	for _, step := range best.Progress {
		value := results.Cell{Value: eval.Whole(step.Value)}
		report.Progress = append(report.Progress, results.Improvement{Setting: step.Setting, Value: value})
	}
	return report
}
