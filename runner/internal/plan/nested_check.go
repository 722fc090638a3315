package plan

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/xp/xp/runner/internal/eval"
	"github.com/xp/xp/runner/internal/spec"
	"github.com/xp/xp/stages"
)

// This file checks a stage that is a spec.

// checkInner checks an inner plan. Its expressions are the same at every outer point, and are checked at the first.
func (c *checker) checkInner() {
	p := c.plan
	first, repeats := p.family.firstPlans.Load(p.Spec)
	c.repeats = repeats
	c.checkAll()
	if repeats {
		p.PointExpect = first.(*Plan).PointExpect
		p.FinalExpect = first.(*Plan).FinalExpect
	} else {
		p.family.firstPlans.Store(p.Spec, p)
	}
}

// hasCheckedAllWithin reports whether every spec within s has had its first check. That check marks the expressions
// that have mistakes, and reports each only once, so points cannot be resolved side by side before it.
func (f *family) hasCheckedAllWithin(s *spec.Spec) bool {
	for _, stage := range s.AllStages() {
		if stage.Nested == nil {
			continue
		}
		_, checked := f.firstPlans.Load(stage.Nested.Spec)
		if !checked || !f.hasCheckedAllWithin(stage.Nested.Spec) {
			return false
		}
	}
	return true
}

// learnInner notes what the plan of a stage that is a spec has found.
func (c *checker) learnInner(step *Step) {
	p := c.plan
	inner := step.Inner
	p.grows = p.grows || inner.grows || step.LeftOut == Later
	for _, use := range inner.paths {
		c.addPath(use)
	}
	if c.innerColumns == nil {
		c.innerColumns = map[*spec.Stage]map[string][]string{}
	}
	// The columns of the inner sweep may differ from one outer point to the next.
	known := c.innerColumns[step.Stage]
	if known == nil {
		c.innerColumns[step.Stage] = maps.Clone(step.innerColumns)
	}
	for output, columns := range known {
		for _, name := range step.innerColumns[output] {
			if !slices.Contains(columns, name) {
				known[output] = append(slices.Clip(known[output]), name)
			}
		}
	}
	c.innerPoints += inner.pointsInAll
	if c.innerPoints > MaxPoints {
		c.tooSlow = true
		c.mistakes.Put(step.Stage.Errorf("with those of %s, there are more than a million points", step.Stage.Name).
			WithHint("sweep fewer values, or sample them with `random`"))
	}
}

// checkNested checks the expressions that a stage which is a spec has of its own.
func (c *checker) checkNested(stage *spec.Stage) {
	if stage.Nested == nil {
		return
	}
	for _, imported := range stage.Nested.Imports {
		c.check(imported.Node, visibility{stages: true, summary: stage.InSummary})
	}
	for _, input := range stage.Nested.Inputs {
		c.check(input.Node, visibility{stages: stage.InSummary, summary: stage.InSummary})
	}
}

// innerExample returns an output of a stage that is a spec as expressions see it, if that takes more than its type.
func (c *checker) innerExample(stage *spec.Stage, output stages.Output) (example any, special bool) {
	if columns := c.innerColumns[stage][output.Name]; columns != nil {
		return tableWith(columns), true
	}
	isFormula := stage.Nested != nil && output.Type.Single()
	return nil, isFormula || c.plan.IsJoined(stage.Name, output.Name)
}

// checkJoinable refuses to read what differs between inner points, unless it can be gathered.
func (p *Plan) checkJoinable(ref eval.Ref) error {
	output, known := p.outputs[p.stageNamed[ref.Name]][ref.Member]
	if !known || !p.IsJoined(ref.Name, ref.Member) || output.Type.Gather != nil {
		return nil
	}
	hint := fmt.Sprintf("make it a metric there, and read that from the table %s.sweep", ref.Name)
	if metric, isMetric := strings.CutPrefix(ref.Member, spec.MetricsGroup+"."); isMetric {
		hint = fmt.Sprintf("read it from the table, as in mean(map(%s.sweep, .%s))", ref.Name, metric)
	}
	return &eval.Error{Message: fmt.Sprintf("%s.%s differs from point to point", ref.Name, ref.Member), Hint: hint}
}

// findUnneeded makes branches of the stages that led to one for which another stands in, so that they run only if
// something else uses them.
func (c *checker) findUnneeded(stage *spec.Stage) {
	for _, input := range inputsOf(stage) {
		source := c.plan.stageNamed[stageOf(input.Text)]
		if source != nil && !c.plan.branches[source.Name] {
			c.plan.branches[source.Name] = true
			c.findUnneeded(source)
		}
	}
}
