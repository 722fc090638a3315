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
	"github.com/xp/xp/runner/internal/digest"
	"github.com/xp/xp/runner/internal/machine"
	"github.com/xp/xp/runner/internal/plan"
	"github.com/xp/xp/runner/internal/results"
	"github.com/xp/xp/runner/internal/sched"
)

// Options says how to execute.
type Options struct {
	Jobs int // threads

	// Force reports whether a step is computed even if it is cached.
	Force func(Place) bool
	// Hold, if set, may keep a step that is not cached from being computed here. With ErrPending its run is Pending and what
	// needs it waits. With any other error it fails, and a *Failed brings the notes and log of a failure elsewhere.
	Hold func(Place) error
	// Answer, if set, stands between stages and what they ask about the machine. To a probe it may return ErrPending.
	Answer func(Question) (string, error)
}

// Place is a stage at a point.
type Place struct {
	Point int // or InSummary
	Stage string
}

// InSummary is the Point of a summary stage.
const InSummary = -1

// ErrPending means that a step is left for later, or for another machine.
var ErrPending = errors.New("it has not run yet")

// Failed is a step's failure, in a form that can be handed from one process to another.
type Failed struct {
	Message string
	Entry   cache.Entry // its notes, log and time
}

func (f *Failed) Error() string { return f.Message }

// Engine is one run of one plan.
type Engine struct {
	plan    *plan.Plan
	cache   *cache.Cache
	options Options
	sched   *sched.Scheduler
	host    host
	paths   paths
	values  values
	tracker tracker

	summaryResults []Result
	pinning        sync.Once

	mu        sync.Mutex
	runs      map[digest.Hash]*run
	damaged   map[digest.Hash]bool  // keys whose entries cannot be trusted
	unsavable map[digest.Hash]error // keys whose outputs could not be exported
	needs     map[string][]string   // the stages that each stage reads, at any point
}

// New returns an engine that is ready to Execute.
func New(p *plan.Plan, c *cache.Cache, options Options) (*Engine, error) {
	memory, err := machine.Memory()
	if err != nil {
		return nil, err
	}
	return &Engine{
		plan: p, cache: c, options: options,
		sched: sched.New(sched.Machine{Threads: options.Jobs, Memory: memory, GPUs: machine.GPUs}),
		host:  host{cache: c, answer: options.Answer}, paths: paths{cache: c},
		runs: map[digest.Hash]*run{}, damaged: map[digest.Hash]bool{}, unsavable: map[digest.Hash]error{}, needs: map[string][]string{},
	}, nil
}

// Execute runs every point and then the summary, and calls finish with what came of them. Failed stages are
// in the manifest, not errors. finish may call Export or Value, and is called again if those meet a damaged value.
// Each call looks at the cache afresh.
func (e *Engine) Execute(ctx context.Context, finish func(*results.Manifest) error) error {
	clear(e.runs)
	return e.repairing(func() error {
		m, err := e.pass(ctx)
		if err != nil {
			return err
		}
		return finish(m)
	})
}

// ExecutePoint runs the stages of one point alone, without its metrics. It returns what each stage came to.
func (e *Engine) ExecutePoint(ctx context.Context, index int) (steps []Result, err error) {
	err = e.repairing(func() error {
		g := e.runGraph(ctx, e.plan.Point(index).Steps(), index, nil)
		steps = g.results()
		return g.record(new(results.Point))
	})
	return steps, err
}

// Result is what one step came to.
type Result struct {
	Stage    string
	Key      digest.Hash
	Computed bool    // by this process
	Waits    bool    // it is pending, or needs a step that is
	Failed   *Failed `json:",omitempty"`
}

// SummaryResults returns what the summary's steps came to in the last Execute.
func (e *Engine) SummaryResults() []Result { return e.summaryResults }

func (e *Engine) repairing(pass func() error) error {
	// Each pass repairs at least the last damaged stage of every chain.
	for range 2*len(e.plan.StageNames()) + 3 {
		e.forget()
		if err := pass(); !errors.Is(err, cache.ErrDamaged) {
			return err
		}
	}
	return fmt.Errorf("values keep vanishing from the cache in %s, or changing there; check its disk, or use another with --cache", e.cache.Dir)
}

func (e *Engine) pass(ctx context.Context) (*results.Manifest, error) {
	m := &results.Manifest{Points: make([]*results.Point, e.plan.Count())}
	m.Swept = e.plan.Swept
	e.tracker.start(len(m.Points))
	for _, use := range e.plan.Paths() {
		_, _ = e.paths.hash(use.Stage, use.Path) // now, so that a version lists those of stages that never start; an error is the stage's
	}
	// The gate lets the earliest points go first, so the many that are open here hold little. They are
	// open so that points which wait for the same stage do not keep later work from idle threads.
	var next atomic.Int64
	var damage atomic.Bool
	var group errgroup.Group
	for range min(len(m.Points), max(32, 8*e.options.Jobs)) {
		group.Go(func() error {
			for i := int(next.Add(1)) - 1; i < len(m.Points) && ctx.Err() == nil; i = int(next.Add(1)) - 1 {
				var err error
				if m.Points[i], err = e.point(ctx, i); errors.Is(err, cache.ErrDamaged) {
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

// point runs one point. Its error is one that ends the whole run; a failed stage is in the record.
func (e *Engine) point(ctx context.Context, index int) (*results.Point, error) {
	point := e.plan.Point(index)
	record := &results.Point{Label: point.Label(), Params: results.Pairs[any](point.Params())}
	g := e.runGraph(ctx, point.Steps(), index, nil)
	if err := g.record(record); err != nil {
		return nil, err
	}
	return record, e.judge(record, point.Measure, g.view)
}

// forget prepares a pass: what was damaged or pending is asked for again.
func (e *Engine) forget() {
	e.mu.Lock()
	defer e.mu.Unlock()
	for key, r := range e.runs {
		if r.Pending || e.damaged[key] || errors.Is(r.err, cache.ErrDamaged) || r.restsOn(e.damaged) {
			delete(e.runs, key)
		} else if err := e.unsavable[key]; err != nil {
			r.fail(err)
		}
	}
	e.values.forgetDamaged()
	e.host.agreed.Clear()
}

// fatal reports whether an error ends the pass, where most only fail their point.
func fatal(err error) bool {
	return errors.Is(err, cache.ErrDamaged) || errors.Is(err, cache.ErrUnwritable) || errors.Is(err, errInterrupted)
}

// errInterrupted marks a step that ended because the run's context did, as against its own time limit.
var errInterrupted = fmt.Errorf("interrupted: %w", context.Canceled)
