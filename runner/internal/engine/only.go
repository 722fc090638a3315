package engine

import (
	"github.com/xp/xp/runner/internal/plan"
	"github.com/xp/xp/runner/internal/spec"
)

// wantedStages returns the stages that must run for the sake of only, or nil if that is empty and all must.
// The sweep table is among them if the points have to be measured.
func wantedStages(p *plan.Plan, only []string) map[string]bool {
	if len(only) == 0 {
		return nil
	}
	all := new(needs)
	for point := range p.Points() {
		for _, planned := range point.Steps() {
			all.add(planned)
		}
	}
	readsOutputs := map[string]bool{} // in its settings, so what else it needs is not known yet
	for _, planned := range p.SummaryAhead() {
		all.add(planned)
		readsOutputs[planned.Stage.Name] = planned.LeftOut == plan.Later
	}
	wanted := map[string]bool{}
	var want func(name string)
	want = func(name string) {
		if wanted[name] {
			return
		}
		wanted[name] = true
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
		want(name)
	}
	return wanted
}
