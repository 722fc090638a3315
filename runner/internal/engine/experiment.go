package engine

import (
	"cmp"
	"context"
	"errors"
	"runtime"
	"strconv"
	"sync"
	"sync/atomic"

	"github.com/xp/xp/runner/internal/graph"
	"github.com/xp/xp/runner/internal/plan"
	"github.com/xp/xp/runner/internal/results"
	"github.com/xp/xp/runner/internal/sched"
	"github.com/xp/xp/runner/internal/spec"
	"github.com/xp/xp/runner/internal/store"
)

// experiment is a plan whose points and summary are being run.
type experiment struct {
	engine  *Engine
	plan    *plan.Plan
	records *results.Manifest

	measured   []plan.Reference // the outputs that each point's metrics read
	unmeasured bool             // its metrics are not wanted
	anyWaits   atomic.Bool      // some point has a step that was deferred
}

func (e *Engine) topExperiment() *experiment {
	return &experiment{
		engine:     e,
		plan:       e.plan,
		records:    e.manifest,
		measured:   e.plan.MeasuredOutputs(),
		unmeasured: e.wanted != nil && !e.wanted[spec.SweepTable],
	}
}

// runPoints runs and records points, in the order given. A point that meets damage is left without a record.
func (x *experiment) runPoints(ctx context.Context, queue []int) error {
	e := x.engine
	// The scheduler lets the earliest points go first, so the many that are open hold little.
	// They are open so that points which wait for the same stage do not keep later work from idle threads.
	open := make(chan struct{}, max(32, 8*e.options.Jobs))
	var problems firstError
	var running sync.WaitGroup
	for _, index := range queue {
		open <- struct{}{}
		if ctx.Err() != nil || problems.endsRun() {
			break
		}
		running.Add(1)
		e.graph.Add(&graph.Action{
			Path: "point " + strconv.Itoa(index),
			Do:   func(ctx context.Context, _ *sched.Grant) error { return x.recordPoint(ctx, index) },
			Finally: func(err error) {
				problems.add(err)
				<-open
				running.Done()
			},
		})
		runtime.Gosched() // or else Go starts the newest goroutine first, and a sweep would begin with a late point
	}
	running.Wait()
	return cmp.Or(ctx.Err(), problems.get())
}

func (x *experiment) recordPoint(ctx context.Context, index int) error {
	record, err := x.runPoint(ctx, index)
	if err != nil {
		return err
	}
	x.records.Put(record)
	if record.Waits() {
		x.anyWaits.Store(true)
	}
	x.engine.tracker.pointsDone.Add(1)
	if recorded := x.engine.options.Listener.Recorded; recorded != nil {
		recorded(record)
	}
	return nil
}

func (x *experiment) runPoint(ctx context.Context, index int) (*results.Point, error) {
	point := x.plan.Point(index)
	record := &results.Point{Index: index, Label: point.Label(), Params: results.Pairs[any](point.AllParams())}
	steps := x.newStepSet(record)
	defer steps.close()
	steps.add(point.Steps(), x.measured)
	if err := steps.wait(); err != nil {
		return nil, err
	}
	steps.record()
	if x.unmeasured {
		return record, nil
	}
	return record, steps.measure(ctx, x.measured, point.Measure)
}

// firstError keeps the gravest of several goroutines' errors. Damage is the least grave, since it can be repaired,
// and work goes on after it so that one round finds all of it.
type firstError struct {
	mu  sync.Mutex
	err error
}

func (f *firstError) add(err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.err == nil || err != nil && errors.Is(f.err, store.ErrDamaged) {
		f.err = err
	}
}

func (f *firstError) get() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.err
}

func (f *firstError) endsRun() bool {
	err := f.get()
	return err != nil && !errors.Is(err, store.ErrDamaged)
}
