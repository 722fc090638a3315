package engine

import (
	"slices"
	"strconv"
	"strings"

	"github.com/xp/xp/runner/internal/digest"
	"github.com/xp/xp/runner/internal/eval"
	"github.com/xp/xp/runner/internal/results"
	"github.com/xp/xp/runner/internal/spec"
)

// fillHeader describes the spec and its results in the manifest's header. Its paths' locations are left absolute.
func (e *Engine) fillHeader() {
	s, m := e.plan.Spec, e.manifest
	m.Format = results.Format
	m.Encoding = results.Encoding
	m.Name = s.Name
	m.Title = e.plan.Title
	m.Description = e.plan.Description
	m.Overrides = s.Overrides
	m.SpecHash = e.specHash
	m.Paths = e.Paths()
	m.Stages = e.describeStages(s, "")

	var hash digest.Hasher
	var facts digest.Key
	facts.AddHash("spec", m.SpecHash)
	for _, path := range m.Paths {
		facts.Add(path.Stage, path.Written, string(path.Hash[:]))
	}
	hash.Write(facts)
	e.overview = m.Overview(func(point *results.Point) {
		facts = appendPointFacts(facts[:0], point)
		hash.Write(facts)
	})
	m.Status = e.overview.Status
	m.Digest = hash.Sum()
	m.Best = m.FindBest()
	m.Headline = m.FindHeadline()
}

func (e *Engine) describeStages(s *spec.Spec, prefix string) (described []results.Stage) {
	for _, stage := range slices.Concat(s.Stages, s.Summary) {
		if stage.Kind == spec.StandInKind {
			continue
		}
		name := prefix + stage.Name
		each := results.Stage{Name: name, Use: stage.Kind.Name, InSummary: stage.InSummary, Needs: e.needs.of[name]}
		if stage.Nested != nil {
			each.Inner = e.describeStages(stage.Nested.Spec, name+".")
		}
		described = append(described, each)
	}
	return described
}

// Overview returns that of the last Run's manifest.
func (e *Engine) Overview() *results.Overview { return e.overview }

// appendPointFacts adds what a version holds of a point to the facts of its digest. That leaves out times, xp's own
// messages, and the keys of stages that change with xp's binary.
func appendPointFacts(facts digest.Key, point *results.Point) digest.Key {
	facts.Add("point", point.Label, string(point.Status))
	for _, metric := range point.Metrics {
		facts.Add(metric.Label, eval.Canonical(metric.Value))
	}
	for _, expectation := range point.Expectations {
		facts.Add(string(expectation.Verdict))
	}
	for _, step := range stepsByName(point) {
		facts.Add("step", step.Stage)
		if inner := step.Inner; inner != nil {
			for i := range inner.Points {
				facts = appendPointFacts(facts, &inner.Points[i])
			}
			facts = appendPointFacts(facts, &results.Point{Metrics: inner.Findings})
		}
		computation := step.Computation
		if computation == nil {
			continue
		}
		for _, output := range computation.Outputs {
			facts.AddHash(output.Name, output.Hash)
		}
		if computation.Error != "" || step.Waits() {
			facts.AddHash("without a result", computation.Log.Hash)
		}
		// A version supplies a command's result only for the recipe and the reads that it records.
		if computation.Reads != nil {
			facts.AddHash("recipe", computation.Recipe)
			facts.AddHash("reads", computation.Reads.Set)
			accepted := strconv.FormatBool(computation.Accepted != nil)
			facts.Add(strconv.FormatBool(computation.Unstable), strconv.FormatBool(computation.Resumed), accepted)
		}
	}
	return facts
}

func stepsByName(point *results.Point) []*results.Step {
	steps := make([]*results.Step, len(point.Steps))
	for i := range steps {
		steps[i] = &point.Steps[i]
	}
	slices.SortFunc(steps, func(a, b *results.Step) int { return strings.Compare(a.Stage, b.Stage) })
	return steps
}
