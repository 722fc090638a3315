package engine

import (
	"context"
	"errors"
	"slices"

	"github.com/xp/xp/runner/internal/plan"
)

// resolveSteps returns the steps of a point or of the summary, as far as they are known from the outputs so far.
type resolveSteps func(plan.View) []*plan.Step

// runInWaves runs steps, and waits for them. Most points have one wave, of the steps that are already resolved.
// But a step whose settings read an output can be resolved only once that is there, so resolve is then called again
// after each wave.
func (s *stepSet) runInWaves(
	ctx context.Context, resolved []*plan.Step, resolve resolveSteps, measured []plan.Reference,
) error {
	if !slices.ContainsFunc(resolved, func(planned *plan.Step) bool { return planned.LeftOut == plan.Later }) {
		s.add(resolved, measured)
		return s.wait()
	}
	var viewErr gravestError
	view := func(stage, name string) (any, error) {
		value, err := s.view(ctx, stage, name)
		if errors.Is(err, plan.ErrAbort) {
			viewErr.add(err)
		}
		return value, err
	}
	for {
		resolved = resolve(view)
		if err := viewErr.get(); err != nil {
			return err
		}
		var wave, later []*plan.Step
		for _, planned := range resolved {
			switch {
			case s.named[planned.Stage.Name] != nil || !s.experiment.wanted.has(planned.Stage.Name):
			case planned.LeftOut == plan.Later:
				later = append(later, planned)
			default:
				wave = append(wave, planned)
			}
		}
		if len(wave) == 0 { // what is left waits for steps that were deferred
			wave, later = later, nil
		}
		s.add(wave, measured)
		if err := s.wait(); err != nil || len(later) == 0 {
			s.putInOrder(resolved)
			return err
		}
	}
}

// putInOrder lists the steps as the plan does, whichever waves they ran in.
func (s *stepSet) putInOrder(resolved []*plan.Step) {
	s.steps = nil
	for _, planned := range resolved {
		if added := s.named[planned.Stage.Name]; added != nil {
			s.steps = append(s.steps, added)
		}
	}
}
