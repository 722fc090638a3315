package plan

import (
	"errors"
	"slices"
	"strings"

	"github.com/xp/xp/runner/internal/spec"
)

// stepGraph resolves the stages of one point, or those of the summary.
type stepGraph struct {
	plan  *Plan
	point *Point
	view  View

	resolved map[*spec.Stage]*Step
	order    []*Step
	trail    []*spec.Stage // being resolved, each for the one before
}

// resolveAll returns the steps of the stages at a point, each after those that it needs.
func resolveAll(stages []*spec.Stage, point *Point, view View) []*Step {
	g := &stepGraph{
		plan:     point.plan,
		point:    point,
		view:     view,
		resolved: make(map[*spec.Stage]*Step, len(stages)),
		order:    make([]*Step, 0, len(stages)),
	}
	for _, stage := range stages {
		g.step(stage)
	}
	if len(g.plan.branches) > 0 {
		g.dropUnpicked()
	}
	return g.order
}

// Summary returns the summary's steps, each after those that it needs. One whose settings read an output
// for which view answers ErrLater is left out until a later call.
func (p *Plan) Summary(view View) []*Step { return resolveAll(p.Spec.Summary, p.basePoint(), view) }

// SummaryAhead returns the summary's steps as far as they are known before any stage has run.
func (p *Plan) SummaryAhead() []*Step { return p.Summary(nothingYet) }

func nothingYet(string, string) (any, error) { return nil, ErrLater }

// step resolves a stage, after those that it needs.
func (g *stepGraph) step(stage *spec.Stage) *Step {
	if step := g.resolved[stage]; step != nil {
		return step
	}
	g.trail = append(g.trail, stage)
	step := g.sharedStep(stage)
	if step == nil {
		step = resolve(g, stage)
		g.share(step)
	}
	g.trail = g.trail[:len(g.trail)-1]
	g.resolved[stage] = step
	g.order = append(g.order, step)
	return step
}

// need resolves a stage for another, unless that closes a cycle.
func (g *stepGraph) need(stage *spec.Stage) (*Step, error) {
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
