package engine

import (
	"context"
	"slices"
	"strings"

	"github.com/xp/xp/runner/internal/digest"
	"github.com/xp/xp/runner/internal/plan"
	"github.com/xp/xp/runner/internal/results"
)

// nested is what a step that is a spec has come to.
type nested struct {
	inner   *results.Inner
	outputs *gatherer
	// copied has the inner steps, failures and expectations as the outer point is to have them.
	copied results.Point
}

// settleNested runs the step's inner spec.
func (s *step) settleNested(ctx context.Context) error {
	if slices.ContainsFunc(s.needs, (*step).gaveNothing) {
		s.leftOut = plan.NeedsAbsent
		return nil
	}
	if s.leftOut == plan.Later {
		s.state = results.Blocked
		s.key = s.provisionalKey()
		s.waits.unknown = true
		return nil
	}
	x := s.innerExperiment()
	if err := x.runPoints(ctx, x.unrecorded(nil)); err != nil {
		return err
	}
	if err := x.runSummary(ctx); err != nil {
		return err
	}
	s.takeInner(x)
	return nil
}

// gaveNothing reports whether a step has failed or is left out.
func (s *step) gaveNothing() bool {
	innerFailed := s.nested != nil && s.nested.inner.Status == results.Failed
	return s.failure != nil || innerFailed || s.leftOut.IsFinal()
}

func (s *step) innerExperiment() *experiment {
	outer, inner := s.set.experiment, s.planned.Inner
	records := results.NewManifest(headerOf(inner))
	x := s.engine().newExperiment(inner, records, outer.wanted.within(inner, s.stage()))
	x.outer = s
	x.lineage = digest.SumFacts(s.addLineageOfSettings)
	x.path = s.set.pathOf(s.stage()) + "/"
	x.priority = s.set.priority
	return x
}

// standInOutput returns what an outer stage gives in place of an inner one.
func (x *experiment) standInOutput(standIn *plan.StandIn, name string) (*output, error) {
	return x.outer.set.output(standIn.Stage, standIn.Source(name))
}

// takeInner fills in the step from the records of its inner spec.
func (s *step) takeInner(x *experiment) {
	inner := &results.Inner{Swept: x.plan.Swept, Single: x.plan.IsSingle()}
	if x.plan.HasRanking() {
		inner.Replicates = x.plan.Replicates
		inner.Goal = x.records.Goal
	}
	for _, stage := range x.plan.Spec.Stages {
		if x.plan.Varies(stage) && !inner.Single {
			inner.Varying = append(inner.Varying, stage.Name)
		}
	}
	for _, stage := range x.plan.Spec.Summary {
		inner.InSummary = append(inner.InSummary, stage.Name)
	}
	s.nested = &nested{inner: inner, outputs: newInnerGatherer(s.engine().values, x.records, inner)}

	tally := results.StatusTally{Allowed: x.plan.AllowFailures}
	var keys, lineages digest.Hasher
	var draws digest.Key
	x.addDraws(&draws) // so that the note on points that repeat another agrees with the summary
	keys.Write(draws)
	for point := range x.records.AllPoints() {
		tally.Add(point)
		keys.Write(appendIdentity(nil, point))
		lineages.Write(point.Lineage[:])
		s.copyInner(point, results.InnerPrefix(s.stage(), x.labelInPaths(point)))
		if point.Index == results.InSummary {
			inner.Findings = point.Metrics
			inner.Lineages = point.Lineages
			continue
		}
		brief := results.Point{Label: point.Label, Status: point.Status, Params: point.Params, Metrics: point.Metrics}
		brief.Lineages = point.Lineages
		brief.Lineage = point.Lineage
		if point.FailedInPart() { // which the ranking has to know
			brief.Failures = point.Failures
		}
		inner.Points = append(inner.Points, brief)
	}
	inner.Status = tally.Status()
	s.key = keys.Sum()
	s.lineage = lineages.Sum()
	if x.anyWaits.Load() {
		s.state = results.Blocked
		s.waits = x.currentWaits()
	}
}

// appendIdentity adds what is the same for inner points that give the same outputs and metrics.
func appendIdentity(facts digest.Key, point *results.Point) digest.Key {
	facts.Add(point.Label)
	facts = append(facts, results.EncodeMeasures(point)...)
	for _, step := range point.Steps {
		facts.AddHash(step.Stage, step.Key)
	}
	return facts
}

func (x *experiment) labelInPaths(point *results.Point) string {
	if x.plan.IsSingle() {
		return ""
	}
	return point.Label
}

func (s *step) copyInner(point *results.Point, prefix string) {
	copied := &s.nested.copied
	for _, step := range point.Steps {
		if !s.planned.SavesAll {
			stage := results.StageName(step.Stage)
			step.Saved = slices.DeleteFunc(slices.Clone(step.Saved), func(output string) bool {
				return !results.Selects(s.planned.Saved, stage+"."+output)
			})
		}
		step.Stage = prefix + step.Stage
		copied.Steps = append(copied.Steps, step)
	}
	for _, failure := range point.Failures {
		failure.What = prefix + failure.What
		copied.Failures = append(copied.Failures, failure)
	}
	for _, failure := range point.Unmet {
		failure.What = prefix + failure.What
		copied.Unmet = append(copied.Unmet, failure)
	}
	for _, expectation := range point.Expectations {
		expectation.Text = strings.TrimSuffix(prefix, "/") + ": " + expectation.Text
		copied.Expectations = append(copied.Expectations, expectation)
	}
}

// addTo appends the inner steps and what became of them to the outer point's record.
func (n *nested) addTo(point *results.Point) {
	point.Status = point.Status.Worse(n.inner.Status)
	point.Steps = append(point.Steps, n.copied.Steps...)
	point.Failures = append(point.Failures, n.copied.Failures...)
	point.Unmet = append(point.Unmet, n.copied.Unmet...)
	point.Expectations = append(point.Expectations, n.copied.Expectations...)
}
