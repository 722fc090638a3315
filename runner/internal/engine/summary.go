package engine

import (
	"context"
	"errors"

	"github.com/xp/xp/runner/internal/plan"
	"github.com/xp/xp/runner/internal/results"
)

// runSummary runs the summary's stages, and evaluates the findings.
func (x *experiment) runSummary(ctx context.Context) error {
	s := x.plan.Spec
	if len(s.Summary)+len(s.Findings)+len(x.plan.FinalExpect) == 0 {
		return nil
	}
	record := &results.Point{Index: results.InSummary}
	steps := x.newStepSet(record)
	steps.gatherer = newGatherer(x)
	defer steps.close()
	if err := steps.runInWaves(ctx); err != nil {
		return err
	}
	steps.record()
	if x.engine.wanted == nil {
		if err := steps.measure(ctx, x.plan.SummaryMeasuredOutputs(), x.plan.MeasureSummary); err != nil {
			return err
		}
	}
	x.records.Put(record)
	return nil
}

// runInWaves runs the summary's steps. A step whose settings read an output can be resolved only once that is there,
// so the steps are resolved again after each wave.
func (s *stepSet) runInWaves(ctx context.Context) error {
	var viewErr firstError
	view := func(stage, name string) (any, error) {
		value, err := s.view(ctx, stage, name)
		if errors.Is(err, plan.ErrAbort) {
			viewErr.add(err)
		}
		return value, err
	}
	for {
		resolved := s.experiment.plan.Summary(view)
		if err := viewErr.get(); err != nil {
			return err
		}
		var wave, later []*plan.Step
		for _, planned := range resolved {
			switch {
			case s.named[planned.Stage.Name] != nil:
			case planned.LeftOut == plan.Later:
				later = append(later, planned)
			default:
				wave = append(wave, planned)
			}
		}
		if len(wave) == 0 { // what is left waits for steps that were deferred
			wave, later = later, nil
		}
		s.add(wave, s.experiment.plan.SummaryMeasuredOutputs())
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
