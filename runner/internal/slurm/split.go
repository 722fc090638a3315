package slurm

import (
	"cmp"
	"maps"
	"math"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/xp/xp/runner/internal/digest"
	"github.com/xp/xp/runner/internal/engine"
	"github.com/xp/xp/runner/internal/plan"
	"github.com/xp/xp/runner/internal/results"
)

// item is the unit of work on a cluster: some stages of one point. Work that several points share belongs to the first.
type item struct {
	Point int
	// Inner is the inner point, such as cv[fold=3], if its stages are within one that is a spec.
	Inner  string `json:",omitempty"`
	Phase  int    // it needs only items of lower phases
	Stages []string
	// Ready is one of Stages that needed nothing but what the cache had. If the item is finished, so must it be.
	Ready string `json:",omitempty"`
	// Time is the sum of the times that its stages declare.
	Time time.Duration `json:",omitempty"`

	needs plan.Resources
	grace time.Duration
}

func (i *item) id() string { return path.Join(strconv.Itoa(i.Point), i.Inner, strconv.Itoa(i.Phase)) }

func (i *item) add(step deferredStep) {
	i.Stages = append(i.Stages, step.Stage)
	i.Time += step.resources.Time
	i.needs = atLeast(i.needs, step.resources)
	i.grace = max(i.grace, step.grace)
}

// deferredStep is what is kept of a job that the login node could not find.
type deferredStep struct {
	engine.StepID
	key       digest.Hash
	needs     []digest.Hash
	resources plan.Resources
	grace     time.Duration
}

// pointID names a point, or an inner point of one. Different ones can run on different nodes.
type pointID struct {
	point int
	inner string
}

func (s *deferredStep) pointID() pointID {
	inner, _ := path.Split(s.Stage)
	return pointID{s.Point, strings.TrimSuffix(inner, "/")}
}

// position orders the points, and puts the summary last.
func (s *deferredStep) position() int {
	if s.Point == results.InSummary {
		return math.MaxInt
	}
	return s.Point
}

// work is the deferred steps that have one key.
type work struct {
	deferredStep     // the first of them
	points       int // that have it
	lastPoint    pointID
	item         *item
}

// splitter divides deferred steps into items.
type splitter struct {
	works        map[digest.Hash]*work
	items        map[itemID]*item
	summaryPhase int // the summary's first phase
}

type itemID struct {
	pointID
	phase int
}

// split returns the items for some deferred steps, by phase and point. Each point's steps come after those that they
// need. A step goes one phase after a step that more points share, so all of those run once, and first.
func split(steps []deferredStep) []*item {
	slices.SortStableFunc(steps, func(a, b deferredStep) int { return cmp.Compare(a.position(), b.position()) })
	s := &splitter{works: map[digest.Hash]*work{}, items: map[itemID]*item{}}
	var order []*work
	for _, step := range steps {
		w := s.works[step.key]
		if w == nil {
			w = &work{deferredStep: step, points: 1, lastPoint: step.pointID()}
			s.works[step.key] = w
			order = append(order, w)
		}
		if w.lastPoint != step.pointID() {
			w.points++
			w.lastPoint = step.pointID()
		}
	}
	for _, w := range order {
		s.place(w)
	}
	return slices.SortedFunc(maps.Values(s.items), func(a, b *item) int {
		return cmp.Or(a.Phase-b.Phase, a.Point-b.Point, cmp.Compare(a.Inner, b.Inner))
	})
}

func (s *splitter) place(w *work) {
	phase := s.phaseOf(w)
	id := itemID{w.pointID(), phase}
	if s.items[id] == nil {
		s.items[id] = &item{Point: w.Point, Inner: id.inner, Phase: phase}
	}
	w.item = s.items[id]
	w.item.add(w.deferredStep)
	if w.Point != results.InSummary {
		s.summaryPhase = max(s.summaryPhase, phase+1)
	}
	if phase == 0 && len(w.needs) == 0 {
		w.item.Ready = w.Stage
	}
}

func (s *splitter) phaseOf(w *work) (phase int) {
	if w.Point == results.InSummary {
		phase = s.summaryPhase
	}
	for _, key := range w.needs {
		needed := s.works[key]
		after := needed.item.Phase
		if needed.pointID() != w.pointID() || needed.points > w.points {
			after++
		}
		phase = max(phase, after)
	}
	return phase
}
