package runner

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/xp/xp/runner/internal/cache"
	"github.com/xp/xp/runner/internal/engine"
	"github.com/xp/xp/runner/internal/results"
)

// What a run reports.
type (
	Manifest = results.Manifest
	Progress = engine.Progress
	Failure  = engine.Failure
)

// Outcome is what a run came to.
type Outcome struct {
	Folder   string    // the version that holds the results
	Written  bool      // false if that version was there already
	Manifest *Manifest // of this run; it lists files only if the version was Written
	Failures []Failure
	Seconds  float64

	Ran, Cached, Failed int // distinct stage keys
}

// OK reports whether every stage ran and every expectation held.
func (o *Outcome) OK() bool { return o.Manifest.Status == results.OK }

// Run executes the experiment, and writes a version unless the latest one holds the same results.
// A failed stage or expectation is not an error: it is in the outcome and in the version.
func (x *Experiment) Run(ctx context.Context) (*Outcome, error) { return x.run(ctx, nil) }

// run is Run that also calls then, if it is not nil, while the stages' values can still be loaded.
func (x *Experiment) run(ctx context.Context, then func(*engine.Engine, *Outcome) error) (*Outcome, error) {
	if err := x.checkOwner(); err != nil {
		return nil, err
	}
	start, outcome := time.Now(), new(Outcome)
	c, err := cache.Open(x.options.Cache)
	if err != nil {
		return nil, err
	}
	defer c.Close() // what it cannot remove, gc will
	worker, e, err := x.executor(ctx, c)
	if err != nil {
		return nil, err
	}
	if x.options.Watch != nil {
		defer x.options.Watch(worker.Progress)()
	}
	// Reading the last version takes as long as a run that finds everything cached, so they go side by side.
	previous := sync.OnceValue(func() []held { return x.heldResults(c) })
	go previous()
	defer previous()
	err = worker.Execute(ctx, func(m *Manifest) error {
		*outcome = Outcome{Manifest: m, Failures: e.Failures()}
		outcome.count()
		m.Created, m.Seconds = start.UTC().Truncate(time.Second), time.Since(start).Round(time.Millisecond).Seconds()
		if err := x.commit(ctx, e, c, previous(), outcome); err != nil || then == nil {
			return err
		}
		return then(e, outcome)
	})
	if err != nil {
		return nil, err
	}
	outcome.Seconds = time.Since(start).Seconds()
	return outcome, nil
}

// executor computes a plan's stages, here or elsewhere.
type executor interface {
	Execute(ctx context.Context, finish func(*Manifest) error) error
	Progress() Progress
}

// executor also returns the engine that has the values afterwards.
func (x *Experiment) executor(ctx context.Context, c *cache.Cache) (executor, *engine.Engine, error) {
	submission, err := x.submission(ctx, c)
	if err != nil {
		return nil, nil, err
	}
	if submission != nil {
		return submission, submission.Engine, nil
	}
	e, err := x.engine(c, nil)
	return e, e, err
}

// engine returns an engine that computes whatever hold, which may be nil, does not keep it from.
func (x *Experiment) engine(c *cache.Cache, hold func(engine.Place) error) (*engine.Engine, error) {
	force := func(place engine.Place) bool { return slices.Contains(x.options.Force, place.Stage) }
	e, err := engine.New(x.plan, c, engine.Options{Jobs: x.options.Jobs, Force: force, Hold: hold})
	if err != nil {
		return nil, &SpecError{Err: err}
	}
	return e, nil
}

// dryRun lends use an engine that computes nothing.
func (x *Experiment) dryRun(use func(*engine.Engine, *cache.Cache) error) error {
	c, err := cache.Open(x.options.Cache)
	if err != nil {
		return err
	}
	defer c.Close()
	e, err := x.engine(c, func(engine.Place) error { return engine.ErrPending })
	if err != nil {
		return err
	}
	return use(e, c)
}

func (o *Outcome) count() {
	for _, run := range o.Manifest.Runs {
		switch {
		case run.Error != "":
			o.Failed++
		case run.Cached:
			o.Cached++
		default:
			o.Ran++
		}
	}
}
