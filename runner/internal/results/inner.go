package results

import (
	"path"
	"slices"
	"strings"

	"github.com/xp/xp/runner/internal/digest"
	"github.com/xp/xp/runner/internal/spec"
	"github.com/xp/xp/runner/internal/wire"
	"github.com/xp/xp/stages"
)

// A stage that is a spec has a step with an Inner and no Computation. The steps of the inner spec follow it among
// those of the outer point, each with a path as its Stage: cv[fold=3]/fit at an inner point, and cv/fit in the inner
// summary or where there is no inner sweep. So whatever reads steps sees through the stage.

// Inner is what an inner spec came to, apart from its steps, failures and expectations, which the outer point has.
type Inner struct {
	Status     Status     `json:"status"`
	Swept      []string   `json:"swept,omitempty"`
	Replicates []string   `json:"replicates,omitempty"`
	Goal       *Goal      `json:"goal,omitempty"`
	Points     []Point    `json:"points"`
	Findings   Pairs[any] `json:"findings,omitempty"`
	// Single means that there is no sweep, or that all its parameters are pinned, so that paths have no labels.
	Single bool `json:"single,omitempty"`
	// InSummary names the stages of the inner summary, and Varying those whose outputs depend on the inner point.
	InSummary []string `json:"in_summary,omitempty"`
	Varying   []string `json:"varying,omitempty"`

	Lineages []digest.Hash `json:"-"` // of the Findings
}

func (k *codec) codeInner(c *wire.Coder, in *Inner) {
	wire.Text(c, &in.Status)
	wire.List(c, &in.Swept, wire.Text)
	wire.List(c, &in.Replicates, wire.Text)
	wire.Optional(c, &in.Goal, codeGoal)
	wire.List(c, &in.Points, k.codePoint)
	codePairs(c, &in.Findings, codePlain)
	c.Bool(&in.Single)
	wire.List(c, &in.InSummary, wire.Text)
	wire.List(c, &in.Varying, wire.Text)
	wire.List(c, &in.Lineages, (*wire.Coder).Hash)
}

func codeGoal(c *wire.Coder, goal *Goal) {
	wire.Text(c, &goal.Metric)
	c.Bool(&goal.Maximize)
}

// Table returns a row for each inner point.
func (in *Inner) Table() *stages.Table {
	return tableOf(func(yield func(*Point) bool) {
		for index, point := range in.Points {
			point.Index = index
			if !yield(&point) {
				return
			}
		}
	})
}

// InnerPrefix returns what the paths of an inner point's steps begin with. label is empty for the inner summary.
func InnerPrefix(stage, label string) string {
	if label == "" {
		return stage + "/"
	}
	return stage + "[" + label + "]/"
}

// splitElement takes apart one element of a path, such as cv[fold=3].
func splitElement(element string) (stage, label string) {
	stage, label, _ = strings.Cut(element, "[")
	return stage, strings.TrimSuffix(label, "]")
}

// StageName returns the name of the stage at a path: cv.fit for cv[fold=3]/fit.
func StageName(stepPath string) string {
	if !strings.Contains(stepPath, "/") {
		return stepPath
	}
	elements := strings.Split(stepPath, "/")
	for i, element := range elements {
		elements[i], _ = splitElement(element)
	}
	return strings.Join(elements, ".")
}

// StepFolder returns the folder of the step at a path, within its point's: cv/points/fold=3/fit for cv[fold=3]/fit.
func StepFolder(stepPath string) (folder string) {
	for element := range strings.SplitSeq(stepPath, "/") {
		stage, label := splitElement(element)
		folder = path.Join(folder, stage)
		if label != "" {
			folder = path.Join(folder, "points", label)
		}
	}
	return folder
}

// LabelAt returns a point's label followed by those of the inner points on a path.
func LabelAt(label, stepPath string) string {
	for element := range strings.SplitSeq(stepPath, "/") {
		if _, inner := splitElement(element); inner != "" {
			label = strings.TrimPrefix(label+","+inner, ",")
		}
	}
	return label
}

// ParamsAt returns the point's parameters followed by those of the inner points on a path.
func (p *Point) ParamsAt(stepPath string) Pairs[any] {
	params := p.Params
	elements := strings.Split(stepPath, "/")
	for i, element := range elements[:len(elements)-1] {
		stage, label := splitElement(element)
		step := p.Step(path.Join(path.Join(elements[:i]...), stage))
		if step == nil || step.Inner == nil {
			break
		}
		for _, inner := range step.Inner.Points {
			if inner.Label == label || step.Inner.Single {
				params = slices.Concat(params, inner.Params)
			}
		}
	}
	return params
}

// Selects reports whether a stage, such as cv.fit, is among names or lies within one of them.
func Selects(names []string, stage string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		return stage == name || strings.HasPrefix(stage, name+".")
	})
}

// InnerResults puts the points of a stage that is a spec together again, with their steps. It returns nil if the
// point has no such stage.
func (p *Point) InnerResults(stage string) *Manifest {
	outer := p.Step(stage)
	if outer == nil || outer.Inner == nil {
		return nil
	}
	inner := outer.Inner
	summary := &Point{Index: InSummary, Metrics: inner.Findings, Lineages: inner.Lineages}
	stepsAt := map[string][]Step{} // by label
	for _, step := range p.Steps {
		element, rest, isInner := strings.Cut(step.Stage, "/")
		name, label := splitElement(element)
		if !isInner || name != stage {
			continue
		}
		step.Stage = rest
		if label == "" && Selects(inner.InSummary, StageName(rest)) {
			summary.Steps = append(summary.Steps, step)
		} else {
			stepsAt[label] = append(stepsAt[label], step)
		}
	}
	m := NewManifest(Header{Swept: inner.Swept, Replicates: inner.Replicates, Goal: inner.Goal})
	m.Put(summary)
	for index, point := range inner.Points {
		point.Index = index
		point.Steps = stepsAt[point.Label]
		if inner.Single {
			point.Steps = stepsAt[""]
		}
		m.Put(&point)
	}
	return m
}

// AllStages returns the stages with those of inner specs, each of which follows its own.
func (h *Header) AllStages() []Stage { return withInner(h.Stages) }

func withInner(stages []Stage) (all []Stage) {
	for _, stage := range stages {
		all = append(all, stage)
		all = append(all, withInner(stage.Inner)...)
	}
	return all
}

// Measure returns what an outer spec reads as metrics.NAME or findings.NAME.
func (m *Manifest) Measure(group, name string) (value any, found bool) {
	point := m.MeasuredAt(group)
	if point == nil {
		return nil, false
	}
	return point.Metrics.Get(name)
}

// MeasuredAt returns the record that holds the metrics or the findings. It is nil for any other group.
func (m *Manifest) MeasuredAt(group string) *Point {
	switch group {
	case spec.MetricsGroup:
		return m.Point(0)
	case spec.FindingsGroup:
		return m.Summary
	}
	return nil
}
