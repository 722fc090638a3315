package compare

import (
	"github.com/xp/xp/runner/diff"
	"github.com/xp/xp/runner/internal/results"
	"github.com/xp/xp/runner/internal/spec"
)

// innerChanges returns the metrics and findings that differ within a stage that is a spec. It names them as
// cv[fold=3].metrics.loss and cv.findings.total.
func (d *differ) innerChanges(stage string, before, after *results.Point) (found []diff.Change) {
	add := func(prefix string, was, is results.Pairs[any]) {
		for _, change := range changes(was, is, d.alike) {
			change.Name = prefix + "." + change.Name
			found = append(found, change)
		}
	}
	was, is := innerOf(before, stage), innerOf(after, stage)
	unmatched := map[string]results.Pairs[any]{}
	for _, point := range was.Points {
		unmatched[metricsName(stage, was, point.Label)] = point.Metrics
	}
	for _, point := range is.Points {
		name := metricsName(stage, is, point.Label)
		add(name, unmatched[name], point.Metrics)
		delete(unmatched, name)
	}
	for _, point := range was.Points {
		name := metricsName(stage, was, point.Label)
		add(name, unmatched[name], nil)
	}
	add(stage+"."+spec.FindingsGroup, was.Findings, is.Findings)
	return found
}

// innerOf returns an empty Inner where the stage is no spec, or has not run.
func innerOf(point *results.Point, stage string) results.Inner {
	if step := point.Step(stage); step != nil && step.Inner != nil {
		return *step.Inner
	}
	return results.Inner{}
}

func metricsName(stage string, inner results.Inner, label string) string {
	if !inner.Single {
		stage += "[" + label + "]"
	}
	return stage + "." + spec.MetricsGroup
}
