package runner

import (
	"context"
	"fmt"
	"io"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/xp/xp/runner/internal/cache"
	"github.com/xp/xp/runner/internal/engine"
	"github.com/xp/xp/runner/internal/results"
	"github.com/xp/xp/stages/driver"
)

// Visit is a user's stay in the folder of a command.
type Visit struct {
	Stage   string
	At      Selection
	Command []string // empty for an interactive shell

	Stdin          io.Reader
	Stdout, Stderr io.Writer
	// Begins, if set, is called once the stage's inputs are there, just before the user has the terminal.
	Begins func(point string)
}

// VisitFailed is the error of a Visit whose stage could not be reached, since those that it needs have failed.
type VisitFailed struct{ Failures []Failure }

func (*VisitFailed) Error() string { return "the stage's inputs could not be made" }

// Shell computes what a command needs, and then runs the user's shell or command in its place, with its files, inputs
// and variables. Nothing of that is cached. If the user's command fails, the error is an *exec.ExitError.
func (x *Experiment) Shell(ctx context.Context, visit Visit) error {
	if err := x.checkStages([]string{visit.Stage}, "visit"); err != nil {
		return &SpecError{Err: err}
	}
	if x.plan.Spec.StageNamed(visit.Stage).Nested != nil {
		return &SpecError{Err: fmt.Errorf("%s is a spec; name one of its commands, as %[1]s.STAGE", visit.Stage)}
	}
	if err := visit.At.check(); err != nil {
		return err
	}
	x, err := x.pinningTrial(visit)
	if err != nil {
		return err
	}
	at := visit.At.speltAsIn(x.paramsOfPoints)
	index, err := x.pointToVisit(visit, at)
	if err != nil {
		return err
	}
	c, err := cache.Open(x.options.Cache)
	if err != nil {
		return err
	}
	defer c.Close()

	executor := &visitExecutor{visit: visit, at: at}
	failures, err := x.runVisit(ctx, c, executor, index)
	if err == nil && !executor.reached.Load() && len(executor.passed) > 0 {
		// Only now are the inner points known, and with them how they spell their numbers.
		executor = &visitExecutor{visit: visit, at: at.speltAsIn(slices.Values(executor.passed))}
		failures, err = x.runVisit(ctx, c, executor, index)
	}
	switch {
	case executor.reached.Load():
		return executor.err
	case err != nil:
		return err
	case len(failures) > 0:
		return &VisitFailed{failuresOf(failures)}
	case len(executor.passed) > 0:
		return &SpecError{Err: fmt.Errorf("%s has no point%v", visit.Stage, visit.At)}
	}
	return visit.errLeftOut()
}

func (v Visit) errLeftOut() error {
	return fmt.Errorf("%s is left out%v, so it has no folder", v.Stage, v.At)
}

// runVisit runs the engine up to the executor's stage, at one point.
func (x *Experiment) runVisit(
	ctx context.Context, c *cache.Cache, executor *visitExecutor, index int,
) ([]engine.Failure, error) {
	options := x.engineOptions(executor)
	options.Only = []string{executor.visit.Stage}
	options.Force = options.Only // so that the executor is asked, even if another stage has had the same key
	e, err := x.engine(c, options)
	if err != nil {
		return nil, err
	}
	executor.stopWatching = func() {}
	if x.options.Watch != nil {
		stop := x.options.Watch(e.Progress)
		executor.stopWatching = sync.OnceFunc(stop)
		defer executor.stopWatching()
	}
	return runUpTo(ctx, e, index)
}

// runUpTo runs one point or, for the summary, all.
func runUpTo(ctx context.Context, e *engine.Engine, index int) ([]engine.Failure, error) {
	if index == results.InSummary {
		if _, err := e.Run(ctx); err != nil {
			return nil, err
		}
		return e.Failures(), nil
	}
	point, err := e.RunPoint(ctx, index)
	if err != nil {
		return nil, err
	}
	return e.FailuresAt(point), nil
}

// visitExecutor hands one stage to the user, and computes the others.
type visitExecutor struct {
	engine.Local
	visit        Visit
	at           Selection // the visit's, as the points spell it
	stopWatching func()

	mu     sync.Mutex
	passed []map[string]string // the parameters of the inner points that were not picked

	reached atomic.Bool
	err     error
}

func (e *visitExecutor) Execute(ctx context.Context, job *engine.Job) (*engine.Outcome, error) {
	if job.Name() != e.visit.Stage {
		return e.Local.Execute(ctx, job)
	}
	isInner := job.Name() != job.Stage
	if params := job.Params().AsText(); isInner && !e.at.picks(job.Label(), params) {
		e.mu.Lock()
		defer e.mu.Unlock()
		e.passed = append(e.passed, params)
		return nil, engine.ErrDeferred
	}
	if alreadyReached := e.reached.Swap(true); alreadyReached { // only the first point that fits is visited
		return nil, engine.ErrDeferred
	}
	if !job.IsCommand() {
		const message = "%s is a %s stage, and only a command has a folder"
		e.err = &SpecError{Err: fmt.Errorf(message, job.Name(), job.Kind().Name)}
		return nil, engine.ErrDeferred
	}
	e.stopWatching()
	if e.visit.Begins != nil {
		e.visit.Begins(job.Label())
	}
	v := e.visit
	e.err = job.Visit(ctx, &driver.Shell{Command: v.Command, Stdin: v.Stdin, Stdout: v.Stdout, Stderr: v.Stderr})
	return nil, engine.ErrDeferred
}
