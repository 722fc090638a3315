package slurm

import (
	"fmt"
	"slices"

	"github.com/xp/xp/runner/internal/digest"
	"github.com/xp/xp/runner/internal/engine"
	"github.com/xp/xp/runner/internal/eval"
	"github.com/xp/xp/runner/internal/plan"
)

// item is the unit of work on a cluster: some stages of one point. Work that several points share belongs to the first of them.
type item struct {
	Point  int
	Phase  int // it needs only items of lower phases
	Stages []string

	needs plan.Resources
}

func (i *item) id() string { return fmt.Sprint(i.Point, "/", i.Phase) }

func (i *item) add(stage string, resources plan.Resources) {
	if slices.Contains(i.Stages, stage) {
		return
	}
	i.Stages = append(i.Stages, stage)
	i.needs = plan.Resources{
		CPUs: max(i.needs.CPUs, resources.CPUs), GPUs: max(i.needs.GPUs, resources.GPUs),
		Memory: max(i.needs.Memory, resources.Memory), Time: i.needs.Time + resources.Time,
	}
}

// work is a step that is the same at one or more points, as far as can be told before anything has run.
type work struct {
	step   *plan.Step
	point  int // the first that has it
	points int
	last   int
	needs  []*work
	item   *item
}

// split divides a plan into items, and returns the item that computes each step. A step
// goes one phase after a step that more points share, so all of those run once, and first.
func split(p *plan.Plan) map[engine.Place]*item {
	known, at := map[digest.Hash]*work{}, map[engine.Place]*work{}
	var order []*work
	for point := range p.Points() {
		signatures := map[string]digest.Hash{}
		for _, step := range point.Steps() {
			if step.LeftOut != "" {
				continue
			}
			hash := signature(step, signatures)
			w := known[hash]
			if w == nil {
				w = &work{step: step, point: point.Index, last: -1}
				for _, name := range step.After {
					w.needs = append(w.needs, known[signatures[name]])
				}
				known[hash], order = w, append(order, w)
			}
			if w.last != point.Index {
				w.points, w.last = w.points+1, point.Index
			}
			signatures[step.Stage.Name], at[engine.Place{Point: point.Index, Stage: step.Stage.Name}] = hash, w
		}
	}
	items, phases := map[[2]int]*item{}, 0
	for _, w := range order {
		phase := 0
		for _, needed := range w.needs {
			phase = max(phase, needed.item.Phase+min(1, needed.points-w.points))
		}
		if items[[2]int{w.point, phase}] == nil {
			items[[2]int{w.point, phase}] = &item{Point: w.point, Phase: phase}
		}
		w.item, phases = items[[2]int{w.point, phase}], max(phases, phase+1)
		w.item.add(w.step.Stage.Name, w.step.Resources)
	}
	owners := make(map[engine.Place]*item, len(at))
	for place, w := range at {
		if owners[place] = w.item; place.Point == w.point {
			w.item.add(place.Stage, plan.Resources{}) // the same work under another name
		}
	}
	summary := &item{Point: engine.InSummary, Phase: phases}
	for _, step := range p.SummaryAhead() {
		summary.add(step.Stage.Name, step.Resources)
		owners[engine.Place{Point: engine.InSummary, Stage: step.Stage.Name}] = summary
	}
	return owners
}

// signature stands in for a step's key, with the signatures of its inputs' stages in place of their content.
func signature(step *plan.Step, signatures map[string]digest.Hash) digest.Hash {
	var facts digest.Key
	facts.Add(step.Stage.Kind.Name)
	for _, fact := range slices.Concat(step.Settings, step.Params) {
		facts.Add(fact.Label, eval.Canonical(fact.Value))
	}
	for _, input := range step.Inputs {
		facts.Add(input.Label, signatures[input.Stage].String(), input.Output.Name, input.Member)
	}
	for _, path := range step.Paths {
		facts.Add(path.Label, path.Written, path.Location)
	}
	return facts.Sum()
}
