package plan

import (
	"slices"

	"github.com/xp/xp/runner/internal/spec"
	"github.com/xp/xp/stages"
)

// A step that reads no swept parameter is resolved once, and points share it. It serves at every point where the steps
// that it needs offer the same kinds of output, as an evaluation does after a training whose settings are swept.
// Its key still differs from point to point, unless it is also fixed: none of the steps before it varies either.

// sharedStep is such a step, with those that it needed where it was resolved.
type sharedStep struct {
	step  *Step
	needs []*Step // one for each of step.After
}

// share keeps a step for later points, if it can serve there.
func (g *stepGraph) share(step *Step) {
	if !g.plan.learning || step.Stage.InSummary {
		return
	}
	isComplete := len(step.mistakes) == 0 && step.LeftOut != Later
	if !isComplete || step.readsSwept {
		return
	}
	if step.Inner != nil && step.varies {
		return // its inner plan may hold values of outputs
	}
	step.fixed = !step.varies
	shared := &sharedStep{step: step}
	for _, name := range step.After {
		shared.needs = append(shared.needs, g.resolved[g.plan.stageNamed[name]])
	}
	g.plan.sharedSteps[step.Stage] = shared
}

// sharedStep returns the step that another point has resolved for a stage, or nil if there is none that fits.
func (g *stepGraph) sharedStep(stage *spec.Stage) *Step {
	shared := g.plan.sharedSteps[stage]
	if shared == nil {
		return nil
	}
	for _, before := range shared.needs {
		needed, err := g.need(before.Stage)
		if err != nil {
			return nil
		}
		if !shared.step.fixed && !offersTheSame(before, needed) {
			return nil
		}
	}
	return shared.step
}

// offersTheSame reports whether two steps of one stage look alike to those that need them.
func offersTheSame(a, b *Step) bool {
	if a == b {
		return true
	}
	if a.Inner != nil || b.Inner != nil || a.StandIn != nil || b.StandIn != nil {
		return false
	}
	return a.LeftOut == b.LeftOut &&
		a.varies == b.varies &&
		a.outputsKnown == b.outputsKnown &&
		slices.Equal(a.columns, b.columns) &&
		slices.EqualFunc(a.Outputs, b.Outputs, sameOutput)
}

// sameOutput compares all that an Input copies from an output, but its Doc.
func sameOutput(a, b stages.Output) bool {
	sameView := func(a, b stages.View) bool { return a.Type == b.Type && a.Settings == b.Settings }
	return a.Name == b.Name &&
		a.Type == b.Type &&
		a.Path == b.Path &&
		a.Optional == b.Optional &&
		a.CountOf == b.CountOf &&
		slices.Equal(a.Columns, b.Columns) &&
		slices.EqualFunc(a.Views, b.Views, sameView)
}
