package engine

import (
	"context"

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
	steps.gatherer = x.newGatherer()
	defer steps.close()
	measured := x.plan.SummaryMeasuredOutputs()
	if err := steps.runInWaves(ctx, x.plan.SummaryAhead(), x.plan.Summary, measured); err != nil {
		return err
	}
	steps.record()
	if x.wanted == nil {
		if err := steps.measure(ctx, measured, x.plan.MeasureSummary); err != nil {
			return err
		}
	}
	record.Lineage = lineageOfPoint(record)
	x.records.Put(record)
	return nil
}
