package engine

import (
	"iter"
	"slices"
	"sync"

	"github.com/xp/xp/runner/internal/plan"
	"github.com/xp/xp/runner/internal/results"
)

// stepSet is the steps of one point, or of the summary, while they run.
type stepSet struct {
	experiment *experiment
	point      *results.Point // the record that they fill in
	priority   []int
	// top is the outermost point, and prefix what the paths of the steps begin with there, such as cv[fold=3]/.
	top    *results.Point
	prefix string
	// shown is the point for people: it has the labels and parameters of this one and of those around it.
	shown    *results.Point
	gatherer *gatherer // in the summary, for the outputs of the points' stages

	steps []*step
	named map[string]*step // written only while none of its steps runs
}

func (x *experiment) newStepSet(record *results.Point) *stepSet {
	s := &stepSet{experiment: x, point: record, top: record, shown: record, named: map[string]*step{}}
	s.priority = append(slices.Clip(x.priority), record.Index)
	if x.outer != nil {
		outer := x.outer.set
		s.top = outer.top
		s.prefix = outer.prefix + results.InnerPrefix(x.outer.stage(), x.labelInPaths(record))
		s.shown = &results.Point{
			Index:  s.top.Index,
			Label:  results.LabelAt(s.top.Label, s.prefix),
			Params: slices.Concat(outer.shown.Params, record.Params),
		}
	}
	return s
}

// pathOf returns the path of the action for one of the set's stages.
func (s *stepSet) pathOf(stage string) string {
	if s.top.Label == "" {
		return s.prefix + stage
	}
	return "[" + s.top.Label + "]/" + s.prefix + stage
}

// nameOf returns the name by which the outermost spec knows a stage, or the one that stands in for it.
func (s *stepSet) nameOf(stage string) string {
	if known := s.named[stage]; known != nil && known.planned.StandIn != nil {
		return s.experiment.outer.set.nameOf(known.planned.StandIn.Stage)
	}
	return s.experiment.plan.NameOf(stage)
}

// add adds an action for each of the steps, which come after those that they need. The values of measured stay in
// memory until close, and all others until the last step that needs them has finished.
func (s *stepSet) add(planned []*plan.Step, measured []plan.Reference) {
	e := s.experiment.engine
	first := len(s.steps)
	for _, each := range planned {
		if !s.experiment.wanted.has(each.Stage.Name) {
			continue
		}
		added := &step{set: s, planned: each}
		added.users.Store(1) // itself
		for _, name := range each.After {
			if needed := s.named[name]; needed != nil {
				added.needs = append(added.needs, needed)
				needed.users.Add(1)
			}
		}
		s.steps = append(s.steps, added)
		s.named[each.Stage.Name] = added
		if each.StandIn == nil {
			e.needs.add(each, s.nameOf)
		}
	}
	for _, output := range measured {
		if needed := s.named[output.Stage]; needed != nil {
			needed.users.Add(1)
		}
	}
	for _, added := range s.steps[first:] {
		added.start()
	}
}

// wait returns once all steps have finished. Its error is one that ends the run, or damage.
func (s *stepSet) wait() error {
	var problems gravestError
	for _, each := range s.steps {
		if each.action != nil {
			problems.add(each.action.Wait())
		}
	}
	return problems.get()
}

// close lets go of the values that are still held.
func (s *stepSet) close() {
	for _, each := range s.named {
		each.letGo()
	}
}

// output returns an output of a stage that has finished. The error is plan.ErrEmpty if there will never be one,
// and plan.ErrLater if the stage is in a later wave.
func (s *stepSet) output(stage, name string) (*output, error) {
	if producer := s.named[stage]; producer != nil {
		return producer.output(name)
	}
	if known := s.experiment.plan.Stage(stage); s.gatherer == nil || known != nil && known.InSummary {
		return nil, plan.ErrLater
	}
	return s.gatherer.output(stage, name)
}

// record fills in the point's steps, status and failures.
func (s *stepSet) record() {
	point := s.point
	point.Status = results.OK
	point.Steps = make([]results.Step, 0, len(s.steps))
	for _, each := range s.steps {
		if each.planned.StandIn != nil {
			continue
		}
		point.Steps = append(point.Steps, each.asRecord())
		if each.nested != nil {
			each.nested.addTo(point)
		}
		if each.state != results.Settled {
			s.experiment.addWaits(each.waits)
		}
		if each.failure != nil {
			point.Status = results.Failed
			point.Failures = append(point.Failures, *each.failure)
		}
	}
}

// needs collects the stages that each stage reads, at any point.
type needs struct {
	mu sync.Mutex
	of map[string][]string
}

func (n *needs) add(planned *plan.Step, nameOf func(stage string) string) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.of == nil {
		n.of = map[string][]string{}
	}
	stage := nameOf(planned.Stage.Name)
	for name := range neededBy(planned) {
		name = nameOf(name)
		if position, known := slices.BinarySearch(n.of[stage], name); !known {
			n.of[stage] = slices.Insert(n.of[stage], position, name)
		}
	}
}

// neededBy yields the stages that a step reads, some more than once.
func neededBy(planned *plan.Step) iter.Seq[string] {
	return func(yield func(string) bool) {
		for _, name := range planned.After {
			if !yield(name) {
				return
			}
		}
		for _, input := range planned.Inputs {
			if !yield(input.Stage) {
				return
			}
		}
	}
}
