package engine

import (
	"cmp"
	"context"
	"errors"
	"runtime"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"

	"github.com/xp/xp/runner/internal/digest"
	"github.com/xp/xp/runner/internal/graph"
	"github.com/xp/xp/runner/internal/plan"
	"github.com/xp/xp/runner/internal/results"
	"github.com/xp/xp/runner/internal/sched"
	"github.com/xp/xp/runner/internal/spec"
	"github.com/xp/xp/runner/internal/store"
)

// experiment is a plan whose points and summary are being run: the outermost one, or that of a stage which is a spec.
type experiment struct {
	engine  *Engine
	plan    *plan.Plan
	records *results.Manifest
	wanted  *wanted

	// An inner experiment has these.
	outer    *step  // the step that is its spec
	path     string // of that step's action, and a slash
	priority []int
	lineage  digest.Hash // of that step's settings, from which all its own steps descend

	measured   []plan.Reference // the outputs that each point's metrics read
	unmeasured bool             // its metrics are not wanted

	fixed sync.Map // the *fixedResult of each *plan.Step that has one

	anyWaits atomic.Bool // some of it is still to run
	mu       sync.Mutex
	waits    waits
}

func (e *Engine) newExperiment(p *plan.Plan, records *results.Manifest, only *wanted) *experiment {
	// A search can go on only by its trials' scores, so it gets them if that takes no further stage.
	scoresTrials := len(p.Searches) > 0 && len(only.lacksForMetrics(p)) == 0
	return &experiment{
		engine:     e,
		plan:       p,
		records:    records,
		wanted:     only,
		measured:   p.MeasuredOutputs(),
		unmeasured: !only.has(spec.SweepTable) && !scoresTrials,
	}
}

func (e *Engine) topExperiment() *experiment { return e.newExperiment(e.plan, e.manifest, e.wanted) }

// headerOf returns what a manifest has to know of a sweep before its first point.
func headerOf(p *plan.Plan) results.Header {
	return results.Header{
		Swept:         p.Swept,
		Replicates:    p.Replicates,
		AllowFailures: p.AllowFailures,
		Goal:          (*results.Goal)(p.Goal),
	}
}

// unrecorded returns the points that have no record, or one that rests on a revoked key.
func (x *experiment) unrecorded(revoked map[digest.Hash]bool) (queue []int) {
	isRevoked := func(step results.Step) bool { return revoked[step.Key] }
	for index := range x.plan.Count() {
		if point := x.records.Point(index); point == nil || slices.ContainsFunc(point.Steps, isRevoked) {
			x.records.Forget(index)
			queue = append(queue, index)
		}
	}
	return queue
}

// pointPool runs points side by side.
type pointPool struct {
	experiment *experiment
	// open has a token for each point that has begun. There are many more than threads, so that there is other work
	// while some points wait for one stage. They hold little memory, since the scheduler runs the earliest first.
	open     chan struct{}
	running  sync.WaitGroup
	problems gravestError
}

func (x *experiment) newPool() *pointPool {
	return &pointPool{experiment: x, open: make(chan struct{}, x.openPoints())}
}

// openPoints returns how many points may be open at once. The inner experiments at a sweep's points divide that sweep's
// number among them, but each gets enough to keep all threads busy.
func (x *experiment) openPoints() int {
	threads := x.engine.options.Threads
	if x.outer == nil {
		return max(32, 8*threads)
	}
	outer := x.outer.set
	inAll := outer.experiment.openPoints()
	if outer.point.Index == results.InSummary {
		return inAll
	}
	return max(2*threads, inAll/outer.experiment.plan.Count())
}

// start runs and records a point, once there is room for it.
func (p *pointPool) start(index int, point func() *plan.Point) *graph.Action {
	x := p.experiment
	p.open <- struct{}{}
	p.running.Add(1)
	action := x.engine.graph.Add(&graph.Action{
		Path: x.path + "point " + strconv.Itoa(index),
		Do: func(ctx context.Context, _ *sched.Grant) error {
			if p.problems.endsRun() {
				return p.problems.get()
			}
			return x.recordPoint(ctx, point())
		},
		Finally: func(err error) {
			p.problems.add(err)
			<-p.open
			p.running.Done()
		},
	})
	runtime.Gosched() // or else Go starts the newest goroutine first, and a sweep would begin with a late point
	return action
}

// runPoints runs and records points, in the order given. A point that meets damage is left without a record.
func (x *experiment) runPoints(ctx context.Context, queue []int) error {
	x.fixed.Clear() // one of them may have been revoked
	pool := x.newPool()
	searched := map[int]bool{}
	for number, search := range x.plan.Searches {
		for _, index := range slices.Concat(search.Trials...) {
			searched[index] = true
		}
		pool.running.Add(1)
		x.engine.graph.Add(&graph.Action{
			Path: x.path + "search",
			Do:   func(context.Context, *sched.Grant) error { return pool.newSearcher(number).run() },
			Finally: func(err error) {
				pool.problems.add(err)
				pool.running.Done()
			},
		})
	}
	for _, index := range queue {
		if ctx.Err() != nil || pool.problems.endsRun() {
			break
		}
		if !searched[index] {
			pool.start(index, func() *plan.Point { return x.plan.Point(index) })
		}
	}
	goesOn := ctx.Err() == nil && !pool.problems.endsRun()
	if goesOn && x.outer == nil && x.engine.atLastPoint != nil {
		x.engine.atLastPoint()
	}
	pool.running.Wait()
	return cmp.Or(ctx.Err(), pool.problems.get())
}

// pointAt returns one point. For that of a search, earlier ones may have to be run.
func (x *experiment) pointAt(index int) (*plan.Point, error) {
	for number, search := range x.plan.Searches {
		trial := slices.IndexFunc(search.Trials, func(points []int) bool { return slices.Contains(points, index) })
		if trial >= 0 {
			pool := x.newPool()
			defer pool.running.Wait()
			return pool.newSearcher(number).point(trial, index)
		}
	}
	return x.plan.Point(index), nil
}

// recordPoint runs a point, and puts its record into the manifest.
func (x *experiment) recordPoint(ctx context.Context, point *plan.Point) error {
	record, err := x.runPoint(ctx, point, !x.unmeasured)
	if err != nil {
		return err
	}
	record.Lineage = lineageOfPoint(record)
	x.records.Put(record)
	if x.outer != nil {
		return nil
	}
	x.engine.tracker.pointsDone.Add(1)
	if recorded := x.engine.options.Listener.Recorded; recorded != nil {
		recorded(record)
	}
	return nil
}

func (x *experiment) runPoint(ctx context.Context, point *plan.Point, measure bool) (*results.Point, error) {
	record := &results.Point{Index: point.Index, Label: point.Label(), Params: results.Pairs[any](point.AllParams())}
	steps := x.newStepSet(record)
	defer steps.close()
	if err := steps.runInWaves(ctx, point.Steps(), point.StepsSeeing, x.measured); err != nil {
		return nil, err
	}
	steps.record()
	if !measure {
		return record, nil
	}
	return record, steps.measure(ctx, x.measured, point.Measure)
}

// gravestError keeps the gravest of several goroutines' errors. Damage is the least grave, since it can be repaired,
// and work goes on after it so that one round finds all of it.
type gravestError struct {
	mu  sync.Mutex
	err error
}

func (g *gravestError) add(err error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.err == nil || err != nil && errors.Is(g.err, store.ErrDamaged) {
		g.err = err
	}
}

func (g *gravestError) get() error {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.err
}

func (g *gravestError) endsRun() bool {
	err := g.get()
	return err != nil && !errors.Is(err, store.ErrDamaged)
}
