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
	err := x.withEngine(engine.Options{}, func(e *engine.Engine, c *cache.Cache) error {
		// Reading the last version takes as long as a run that finds everything cached, so they go side by side.
		previous := sync.OnceValue(func() []held { return x.heldResults(c) })
		go previous()
		defer previous()
		return e.Execute(ctx, func(m *Manifest) error {
			*outcome = Outcome{Manifest: m, Failures: e.Failures()}
			outcome.count()
			m.Created, m.Seconds = start.UTC().Truncate(time.Second), time.Since(start).Round(time.Millisecond).Seconds()
			if err := x.commit(ctx, e, c, previous(), outcome); err != nil || then == nil {
				return err
			}
			return then(e, outcome)
		})
	})
	if err != nil {
		return nil, err
	}
	outcome.Seconds = time.Since(start).Seconds()
	return outcome, nil
}

// withEngine lends use an engine, with its progress watched and its cache open.
func (x *Experiment) withEngine(options engine.Options, use func(*engine.Engine, *cache.Cache) error) error {
	c, err := cache.Open(x.options.Cache)
	if err != nil {
		return err
	}
	defer c.Close() // what it cannot remove, gc will
	options.Jobs = x.options.Jobs
	if options.Force == nil {
		options.Force = func(place engine.Place) bool { return slices.Contains(x.options.Force, place.Stage) }
	}
	e, err := engine.New(x.plan, c, options)
	if err != nil {
		return &SpecError{Err: err}
	}
	if x.options.Watch != nil {
		defer x.options.Watch(e.Progress)()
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
