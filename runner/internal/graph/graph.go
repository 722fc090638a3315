// Package graph runs actions, each once all that it needs is done and the scheduler has admitted it.
//
// The graph knows nothing of stages, or of where work runs. It may grow while it runs: an action can add others.
// It keeps no list of its actions, so one that has finished leaves memory as soon as nobody refers to it.
package graph

import (
	"context"
	"fmt"
	"sync"

	"github.com/xp/xp/runner/internal/sched"
	"github.com/xp/xp/stages"
)

// Action is one unit of work.
type Action struct {
	// Path says where in an experiment the action belongs, such as cv[fold=3]/fit.
	Path string
	// Needs lists actions that were added before this one. If one fails, this one is skipped, with the same error.
	Needs []*Action
	// Resources is what Do holds while it runs. An action without any only does bookkeeping.
	// Only such an action may wait for others, since it holds nothing that they could need.
	Resources *sched.Request
	// Do does the work. Its grant is nil if there are no Resources.
	Do func(ctx context.Context, grant *sched.Grant) error
	// Finally, if set, is given the action's error just before it has finished, whether or not it ran.
	Finally func(err error)

	// The graph's lock guards these.
	state      State
	unfinished int // of Needs
	dependents []*Action
	err        error

	running sync.WaitGroup // from Add until it has finished
}

// State is how far an action has come.
type State int

const (
	Waiting State = iota // for what it needs
	Queued               // for its resources
	Running
	Done
	Failed
	Skipped // something that it needs has failed
)

func (s State) isFinal() bool { return s == Done || s == Failed || s == Skipped }

// Wait returns the action's error once it has finished.
func (a *Action) Wait() error {
	a.running.Wait()
	return a.err
}

// Graph runs the actions that are added to it.
type Graph struct {
	ctx       context.Context
	scheduler *sched.Scheduler

	mu   sync.Mutex
	open sync.WaitGroup // actions that have not finished
	// ready hands an action to an idle worker. Workers are kept because growing a new goroutine's stack
	// would cost more than most actions do.
	ready chan *Action
}

// New returns an empty graph. When ctx ends, actions that have not started fail with its error.
func New(ctx context.Context, scheduler *sched.Scheduler) *Graph {
	return &Graph{ctx: ctx, scheduler: scheduler, ready: make(chan *Action)}
}

// Add puts an action into the graph, and returns it.
func (g *Graph) Add(a *Action) *Action {
	a.running.Add(1)
	g.open.Add(1)
	g.mu.Lock()
	defer g.mu.Unlock()
	for _, need := range a.Needs {
		if !need.state.isFinal() {
			need.dependents = append(need.dependents, a)
			a.unfinished++
		}
	}
	if a.unfinished == 0 {
		g.start(a)
	}
	return a
}

// Close waits for all actions, and ends the workers.
func (g *Graph) Close() {
	g.open.Wait()
	close(g.ready)
}

// start hands an action whose needs have finished to a worker. The caller holds the lock.
func (g *Graph) start(a *Action) {
	a.state = Queued
	select {
	case g.ready <- a:
	default:
		go g.work(a)
	}
}

// work runs actions until the graph is closed.
func (g *Graph) work(a *Action) {
	for a != nil {
		state, err := g.run(a)
		a = g.finish(a, state, err)
		if a == nil {
			a = <-g.ready
		}
	}
}

func (g *Graph) run(a *Action) (State, error) {
	for _, need := range a.Needs {
		if need.err != nil {
			return Skipped, need.err
		}
	}
	if err := g.do(a); err != nil {
		return Failed, err
	}
	return Done, nil
}

func (g *Graph) do(a *Action) error {
	if err := g.ctx.Err(); err != nil {
		return err
	}
	var grant *sched.Grant
	if a.Resources != nil {
		var err error
		grant, err = g.scheduler.Acquire(g.ctx, *a.Resources)
		if err != nil {
			return err
		}
		defer grant.Release()
	}
	g.mu.Lock()
	a.state = Running
	g.mu.Unlock()
	var err error
	panicked := stages.Guard(func() error {
		err = a.Do(g.ctx, grant)
		return nil
	})
	if panicked != nil {
		return fmt.Errorf("%s: %w", a.Path, panicked)
	}
	return err
}

// finish starts the actions that were waiting only for this one. It leaves the first of them to the caller, whose
// thread has their inputs at hand.
func (g *Graph) finish(a *Action, state State, err error) (next *Action) {
	defer g.open.Done()
	if a.Finally != nil {
		a.Finally(err)
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	a.state = state
	a.err = err
	for _, dependent := range a.dependents {
		dependent.unfinished--
		switch {
		case dependent.unfinished > 0:
		case next == nil:
			next = dependent
			next.state = Queued
		default:
			g.start(dependent)
		}
	}
	// Whoever keeps this action to read its error must not keep its neighbours, or what Do refers to.
	a.Needs = nil
	a.dependents = nil
	a.Do = nil
	a.Finally = nil
	a.running.Done()
	return next
}
