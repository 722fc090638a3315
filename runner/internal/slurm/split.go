package slurm

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/xp/xp/runner/internal/digest"
	"github.com/xp/xp/runner/internal/engine"
	"github.com/xp/xp/runner/internal/plan"
	"github.com/xp/xp/runner/internal/results"
)

// item is the unit of work on a cluster: some stages of one point. Work that several points share belongs to the first.
type item struct {
	Point  int
	Phase  int // it needs only items of lower phases
	Stages []string
	// Ready is one of Stages that needed nothing but what the cache had. So if the item is finished, that stage must be.
	Ready string `json:",omitempty"`

	needs plan.Resources
}

func (i *item) id() string { return fmt.Sprint(i.Point, "/", i.Phase) }

func (i *item) add(stage string, resources plan.Resources) {
	i.Stages = append(i.Stages, stage)
	i.needs.CPUs = max(i.needs.CPUs, resources.CPUs)
	i.needs.GPUs = max(i.needs.GPUs, resources.GPUs)
	i.needs.Memory = max(i.needs.Memory, resources.Memory)
	i.needs.Time += resources.Time
}

// deferredStep is what is kept of a job that the login node could not find.
type deferredStep struct {
	engine.Place
	key       digest.Hash
	needs     []digest.Hash
	resources plan.Resources
}

// work is the deferred steps that have one key.
type work struct {
	deferredStep     // the first of them
	points       int // that have it
	lastPoint    int
	item         *item
}

// splitter divides deferred steps into items.
type splitter struct {
	works   map[digest.Hash]*work
	items   map[[2]int]*item // by point and phase
	summary int              // the summary's phase
}

// split returns the items for some deferred steps, by phase and point. Each point's steps come after those that they
// need. A step goes one phase after a step that more points share, so all of those run once, and first.
func split(steps []deferredStep) []*item {
	position := func(point int) uint { return uint(point) } // which puts the summary last
	slices.SortStableFunc(steps, func(a, b deferredStep) int { return cmp.Compare(position(a.Point), position(b.Point)) })
	s := &splitter{works: map[digest.Hash]*work{}, items: map[[2]int]*item{}}
	var order []*work
	for _, step := range steps {
		w := s.works[step.key]
		if w == nil {
			w = &work{deferredStep: step, points: 1, lastPoint: step.Point}
			s.works[step.key] = w
			order = append(order, w)
		}
		if w.lastPoint != step.Point {
			w.points++
			w.lastPoint = step.Point
		}
	}
	for _, w := range order {
		s.place(w)
	}
	return slices.SortedFunc(maps.Values(s.items), func(a, b *item) int { return cmp.Or(a.Phase-b.Phase, a.Point-b.Point) })
}

func (s *splitter) place(w *work) {
	phase := s.phaseOf(w)
	id := [2]int{w.Point, phase}
	if s.items[id] == nil {
		s.items[id] = &item{Point: w.Point, Phase: phase}
	}
	w.item = s.items[id]
	w.item.add(w.Stage, w.resources)
	if w.Point != results.InSummary {
		s.summary = max(s.summary, phase+1)
	}
	if phase == 0 && len(w.needs) == 0 {
		w.item.Ready = w.Stage
	}
}

func (s *splitter) phaseOf(w *work) (phase int) {
	if w.Point == results.InSummary {
		return s.summary
	}
	for _, key := range w.needs {
		needed := s.works[key]
		after := needed.item.Phase
		if needed.Point != w.Point || needed.points > w.points {
			after++
		}
		phase = max(phase, after)
	}
	return phase
}
