package report

import (
	"slices"

	"github.com/xp/xp/runner/internal/results"
	"github.com/xp/xp/stages"
)

// bestView is the answer of a sweep that minimizes or maximizes a metric.
type bestView struct {
	*results.Best
	Shown    shown
	Params   []fact
	Link     *pointLink // to its first replicate
	FoundAt  int        // its number among the settings, from 1
	Progress string     // a chart, as JSON
}

// newBestView returns nil for a sweep without a goal, and for one in which no setting has a value.
func newBestView(found *survey, m *results.Manifest) *bestView {
	best := m.Best
	if best == nil {
		return nil
	}
	isAbsent := func(param stages.Entry[any]) bool { return isAbsentKey(param.Label, param.Value) }
	return &bestView{
		Best:     best,
		Shown:    showAlone(best.Mean.Value),
		Params:   facts(slices.DeleteFunc(slices.Clone(best.Params), isAbsent), showParam),
		Link:     linkTo(m.Point(best.Point), m.Swept),
		FoundAt:  best.Progress[len(best.Progress)-1].Setting,
		Progress: asJSON(progressChart(m, found.metrics.byName[best.Metric])),
	}
}

// progressChart draws the best value so far as steps, over a dot for each setting if they are few.
func progressChart(m *results.Manifest, metric *column) chart {
	c := chart{X: axis{Title: "settings tried", Whole: true}, Y: metricAxis(metric)}
	c.Y.Span = nil

	const mostDots = 2000
	if m.Best.Settings <= mostDots {
		dots := series{Mark: dotsMark}
		for i, setting := range m.Settings() {
			dots.add(float64(i+1), setting.Value)
		}
		c.Series = append(c.Series, dots)
	}

	// A grid in the right order improves at every setting, so the steps are thinned.
	progress := m.Best.Progress
	stride := 1 + len(progress)/mostDots
	steps := series{Mark: lineMark}
	for i := (len(progress) - 1) % stride; i < len(progress); i += stride {
		value, _ := stages.Number(progress[i].Value.Value)
		until := m.Best.Settings
		if i+stride < len(progress) {
			until = progress[i+stride].Setting
		}
		steps.add(float64(progress[i].Setting), value)
		steps.add(float64(until), value)
	}
	c.Series = append(c.Series, steps)
	return c
}
