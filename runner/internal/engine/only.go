package engine

import (
	"fmt"
	"slices"
	"strings"

	"github.com/xp/xp/runner/internal/plan"
	"github.com/xp/xp/runner/internal/spec"
)

// wanted is the stages of one plan that must run for the sake of some. A nil *wanted has all.
type wanted struct {
	// whole has the stages that are wanted in full, and the sweep table if the points have to be measured.
	whole map[string]bool
	// inner has, for a stage that is a spec, the stages within it that were asked for.
	inner map[string][]string
}

func (w *wanted) has(stage string) bool { return w == nil || w.whole[stage] || w.inner[stage] != nil }

// lacksForMetrics returns the stages that the points' metrics read, and that are not wanted in full.
func (w *wanted) lacksForMetrics(p *plan.Plan) (lacking []string) {
	for _, output := range p.MeasuredOutputs() {
		if w != nil && !w.whole[output.Stage] && !slices.Contains(lacking, output.Stage) {
			lacking = append(lacking, output.Stage)
		}
	}
	return lacking
}

// noteShortSearch is for a search that has stopped early, since its points have no metrics.
func (x *experiment) noteShortSearch() {
	var missing []string
	for _, stage := range x.wanted.lacksForMetrics(x.plan) {
		missing = append(missing, "--only "+x.plan.NameOf(stage))
	}
	const text = "a search has stopped before its last trial, since it has no scores; to go on, add %s"
	x.engine.shortSearch.CompareAndSwap(nil, new(fmt.Sprintf(text, strings.Join(missing, " "))))
}

// ShortSearch returns a note if Only has kept some search from trying all its settings, and otherwise "".
func (e *Engine) ShortSearch() string {
	if note := e.shortSearch.Load(); note != nil {
		return *note
	}
	return ""
}

// within returns what is wanted of the inner plan of a stage.
func (w *wanted) within(inner *plan.Plan, stage string) *wanted {
	if w == nil || w.whole[stage] {
		return nil
	}
	return wantedStages(inner, w.inner[stage])
}

// wantedStages returns what must run for the sake of only, or nil if that is empty and all must.
func wantedStages(p *plan.Plan, only []string) *wanted {
	if len(only) == 0 {
		return nil
	}
	all := new(needs)
	readsOutputs := map[string]bool{} // in its settings, so what else it needs is not known yet
	for point := range p.Points() {
		for _, planned := range point.Steps() {
			all.add(planned, func(name string) string { return name })
		}
	}
	for _, planned := range p.SummaryAhead() {
		all.add(planned, func(name string) string { return name })
		readsOutputs[planned.Stage.Name] = planned.LeftOut == plan.Later
	}
	w := &wanted{whole: map[string]bool{}, inner: map[string][]string{}}
	var want, wantNeedsOf func(name string)
	want = func(name string) {
		if !w.whole[name] {
			w.whole[name] = true
			wantNeedsOf(name)
		}
	}
	wantNeedsOf = func(name string) {
		for _, needed := range all.of[name] {
			want(needed)
		}
		if readsOutputs[name] {
			want(spec.SweepTable)
		}
		if name == spec.SweepTable {
			for _, stage := range p.Spec.Stages {
				want(stage.Name)
			}
		}
	}
	for _, name := range only {
		stage, inner, isInner := strings.Cut(name, ".")
		if isInner {
			w.inner[stage] = append(w.inner[stage], inner)
			wantNeedsOf(stage)
		} else {
			want(stage)
		}
	}
	return w
}
