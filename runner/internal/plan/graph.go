package plan

import (
	"errors"
	"slices"
	"strings"

	"github.com/xp/xp/runner/internal/spec"
)

// graph resolves the stages of one point, or those of the summary.
type graph struct {
	*Plan
	point  *Point
	stages []*spec.Stage
	view   View // in the summary

	resolved map[*spec.Stage]*Step
	order    []*Step
	trail    []*spec.Stage // being resolved, each for the one before
}

func (p *Point) graph() *graph {
	return &graph{Plan: p.plan, point: p, stages: p.plan.Spec.Stages, resolved: map[*spec.Stage]*Step{}}
}

func (p *Plan) summaryGraph(view View) *graph {
	return &graph{Plan: p, point: p.basePoint(), stages: p.Spec.Summary, view: view, resolved: map[*spec.Stage]*Step{}}
}

// Summary returns the summary's steps, each after those that it needs. One whose settings read an output
// for which view answers ErrLater is left out until a later call.
func (p *Plan) Summary(view View) []*Step { return p.summaryGraph(view).steps() }

// SummaryAhead returns the summary's steps as far as they are known before any stage has run.
func (p *Plan) SummaryAhead() []*Step {
	return p.Summary(func(string, string) (any, error) { return nil, ErrLater })
}

// Scope gives expressions the parameters that are the same at every point.
func (p *Plan) Scope(name, member string) (any, error) {
	return p.summaryGraph(nil).fixedParam(&reading{point: p.basePoint()}, name, member)
}

func (g *graph) steps() []*Step {
	for _, stage := range g.stages {
		g.step(stage)
	}
	if slices.ContainsFunc(g.order, (*Step).picks) {
		g.dropUnpicked()
	}
	return g.order
}

// step resolves a stage, after those that it needs.
func (g *graph) step(stage *spec.Stage) *Step {
	if step := g.resolved[stage]; step != nil {
		return step
	}
	step := g.constant[stage]
	if step != nil {
		for _, name := range step.After {
			g.step(g.stageNamed[name])
		}
	} else {
		g.trail = append(g.trail, stage)
		step = resolve(g, stage)
		g.trail = g.trail[:len(g.trail)-1]
		if g.checking && !step.perPoint && !stage.InSummary && len(step.mistakes) == 0 {
			g.constant[stage] = step
		}
	}
	g.resolved[stage], g.order = step, append(g.order, step)
	return step
}

// need resolves a stage for another, unless that closes a cycle.
func (g *graph) need(stage *spec.Stage) (*Step, error) {
	start := slices.Index(g.trail, stage)
	if start < 0 || g.resolved[stage] != nil {
		return g.step(stage), nil
	}
	var names []string
	for _, link := range g.trail[start:] {
		names = append(names, link.Name)
	}
	return nil, errors.New("the stages need each other: " + strings.Join(append(names, stage.Name), " → "))
}
