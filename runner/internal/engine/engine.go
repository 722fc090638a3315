// Package engine executes a plan: it keys each step, takes what the cache has, and computes the rest in parallel.
//
// A step's key is made from its inputs' content, so it is known only once they are. Each distinct key is obtained once in a run.
// When a cached value turns out to be damaged, its producer is marked and the whole pass starts over; all else is
// remembered, so only the producer and what its new bytes affect are computed.
package engine

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/xp/xp/runner/internal/cache"
	"github.com/xp/xp/runner/internal/machine"
	"github.com/xp/xp/runner/internal/plan"
	"github.com/xp/xp/runner/internal/results"
	"github.com/xp/xp/stages"
)

// Options says how to execute.
type Options struct {
	Jobs   int      // threads
	Force  []string // stages that are computed even if they are cached
	DryRun bool     // compute nothing: a run that is not cached is Pending, and what needs it is left out
}

// Engine is one run of one plan.
type Engine struct {
	plan    *plan.Plan
	cache   *cache.Cache
	options Options
	budget  *stages.Budget
	gate    *gate
	host    host
	paths   paths
	values  values
	tracker tracker

	mu      sync.Mutex
	runs    map[cache.Hash]*run
	damaged map[cache.Hash]bool // keys whose entries cannot be trusted
	needs   map[string][]string // the stages that each stage reads, at any point
}

// New returns an engine that is ready to Execute.
func New(p *plan.Plan, c *cache.Cache, options Options) (*Engine, error) {
	memory, err := machine.Memory()
	if err != nil {
		return nil, err
	}
	return &Engine{
		plan: p, cache: c, options: options,
		budget: stages.NewBudget(options.Jobs, memory), gate: newGate(options.Jobs, memory),
		host: host{cache: c}, paths: paths{cache: c},
		runs: map[cache.Hash]*run{}, damaged: map[cache.Hash]bool{}, needs: map[string][]string{},
	}, nil
}

// Execute runs every point and then the summary, and calls finish with what came of them. Failed stages are
// in the manifest, not errors. finish may call Export or Value, and is called again if those meet a damaged value.
func (e *Engine) Execute(ctx context.Context, finish func(*results.Manifest) error) error {
	// Each pass repairs at least the last damaged stage of every chain.
	for range 2*len(e.plan.StageNames()) + 3 {
		m, err := e.pass(ctx)
		if err == nil {
			err = finish(m)
		}
		if !errors.Is(err, cache.ErrDamaged) {
			return err
		}
		e.forgetDamaged()
	}
	return fmt.Errorf("values keep vanishing from the cache in %s, or changing there; check its disk, or use another with --cache", e.cache.Dir)
}

func (e *Engine) pass(ctx context.Context) (*results.Manifest, error) {
	m := &results.Manifest{Points: make([]*results.Point, e.plan.Count())}
	m.Swept = e.plan.Swept
	e.tracker.start(len(m.Points))
	// The gate lets the earliest points go first, so the many that are open here hold little. They are
	// open so that points which wait for the same stage do not keep later work from idle threads.
	var next atomic.Int64
	var damage atomic.Bool
	var group errgroup.Group
	for range min(len(m.Points), max(32, 8*e.options.Jobs)) {
		group.Go(func() error {
			for i := int(next.Add(1)) - 1; i < len(m.Points) && ctx.Err() == nil; i = int(next.Add(1)) - 1 {
				var err error
				if m.Points[i], err = e.Point(ctx, i); errors.Is(err, cache.ErrDamaged) {
					damage.Store(true)
				} else if err != nil {
					next.Store(int64(len(m.Points)))
					return err
				}
				e.tracker.pointsDone.Add(1)
			}
			return ctx.Err()
		})
	}
	err := group.Wait()
	e.values.unpin()
	if err == nil && damage.Load() {
		err = cache.ErrDamaged
	}
	if err == nil {
		m.Summary, err = e.summary(ctx, m)
	}
	if err != nil {
		return nil, err
	}
	e.describe(m)
	return m, nil
}

// Point runs one point. Its error is one that ends the whole run; a failed stage is in the record.
func (e *Engine) Point(ctx context.Context, index int) (*results.Point, error) {
	point := e.plan.Point(index)
	record := &results.Point{Label: point.Label(), Params: results.Pairs[any](point.Params())}
	g := e.runGraph(ctx, point.Steps(), index, nil)
	if err := g.record(record); err != nil {
		return nil, err
	}
	return record, e.judge(record, e.plan.Spec.Metrics, e.plan.PointExpect, point.Scope, g.view)
}

// forgetDamaged prepares the next pass.
func (e *Engine) forgetDamaged() {
	e.mu.Lock()
	defer e.mu.Unlock()
	for key, r := range e.runs {
		if e.damaged[key] || errors.Is(r.err, cache.ErrDamaged) || r.restsOn(e.damaged) {
			delete(e.runs, key)
		}
	}
	e.values.clear()
}

// fatal reports whether an error ends the pass, where most only fail their point.
func fatal(err error) bool {
	return errors.Is(err, cache.ErrDamaged) || errors.Is(err, cache.ErrUnwritable) || errors.Is(err, errInterrupted)
}

// errInterrupted marks a step that ended because the run's context did, as against its own time limit.
var errInterrupted = fmt.Errorf("interrupted: %w", context.Canceled)
