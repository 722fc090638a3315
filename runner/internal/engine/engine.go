// Package engine turns a plan into actions, and their outcomes into records.
//
// A point is an action that adds one for each of its steps. A step makes its key from its inputs' hashes, and hands a
// Job to the Executor, which decides where that runs. When its steps are done, the point is measured, recorded in the
// manifest, and forgotten. The summary reads the points back from those records.
//
// A step that is a spec runs an inner experiment in the same way, and copies its steps into the outer point's record.
// A search adds its points as the results of earlier ones come.
//
// A value is loaded only if something has to be computed from it, so damage may be found late. The key that gave the
// value is then revoked, and just the points that used that key are queued again.
package engine

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/xp/xp/runner/internal/cache"
	"github.com/xp/xp/runner/internal/digest"
	"github.com/xp/xp/runner/internal/graph"
	"github.com/xp/xp/runner/internal/machine"
	"github.com/xp/xp/runner/internal/plan"
	"github.com/xp/xp/runner/internal/results"
	"github.com/xp/xp/runner/internal/sched"
	"github.com/xp/xp/runner/internal/store"
)

// Options says how to run a plan.
type Options struct {
	Executor Executor
	Threads  int

	Source  string // the spec's file, absolute
	Results string // the results folder, absolute, whose versions supply what the cache lacks

	// These name stages as cv.fit. One that is a spec stands for all within it.
	Force  []string // stages to compute even if they are cached
	Resume []string // stages that may go on from a checkpoint which other code left
	Only   []string // if given, only these stages run, and what they need

	// Replay, if given, is the version that is being run again. Its searches propose what they did then.
	Replay results.Version

	// DisposableCache means that the cache is removed after this run, so quick steps' results are not written to it.
	DisposableCache bool

	// SubmitsDeferred means that the jobs which the executor defers will be computed, on a cluster.
	SubmitsDeferred bool

	// OnNode means that this is a cluster's node, which also checks the reads that are local to nodes.
	OnNode bool

	Listener Listener
}

// Listener hears of a run while it goes on. Any of its functions may be nil, and several goroutines call them.
type Listener struct {
	// Note is told what the user should know at once.
	Note func(text string)
	// Printed is given each line that a command prints.
	Printed func(stage, point, line string)
	// Recorded is given each point that has finished.
	Recorded func(*results.Point)
	// Logged is given what each command printed, once it has ended or been found in the cache.
	Logged func(stage string, point *results.Point, log store.Ref)
}

// Engine is one run of one plan.
type Engine struct {
	plan    *plan.Plan
	cache   *cache.Cache
	options Options

	scheduler *sched.Scheduler
	graph     *graph.Graph // while points run or are saved
	manifest  *results.Manifest
	overview  *results.Overview

	outcomes  *outcomes
	values    *values
	paths     *paths
	finder    *finder
	ran       *ranStages
	host      *host
	causes    *causes
	tracker   *tracker
	needs     *needs
	wanted    *wanted // what Only asks for
	proposals *proposals
	specHash  digest.Hash

	atLastPoint func() // may be nil

	// changesLoans holds the stages that have changed a lent file. They get copies from then on, or each repair
	// of that file would be undone.
	changesLoans sync.Map
	// lastTook holds the time.Duration that each stage took when it was last computed.
	lastTook sync.Map
	// ranCommand is whether a command has run on this machine.
	ranCommand atomic.Bool
	// shortSearch is what ShortSearch returns.
	shortSearch atomic.Pointer[string]
	// leftCheckpoints returns what the checkpoints were for that earlier runs have left.
	leftCheckpoints func() map[cache.Purpose]bool
}

// New returns an engine that has run nothing yet.
func New(p *plan.Plan, c *cache.Cache, options Options) (*Engine, error) {
	memory, err := machine.Memory()
	if err != nil {
		return nil, err
	}
	e := &Engine{
		plan:      p,
		cache:     c,
		options:   options,
		scheduler: sched.New(sched.Machine{Threads: options.Threads, Memory: memory, GPUs: machine.GPUs}),
		paths:     newPaths(p, c),
		causes:    newCauses(),
		tracker:   new(tracker),
		needs:     new(needs),
		wanted:    wantedStages(p, options.Only),
		proposals: newProposals(c, options),
		specHash:  digest.Sum(p.Spec.Canonical()),
	}
	e.leftCheckpoints = sync.OnceValue(c.CheckpointPurposes)
	e.Restart()
	return e, nil
}

// Run runs every point and then the summary. Failed stages are in the manifest, and are no errors.
//
// If Save or Value has met a damaged value since the last call, only what rests on that value is run.
func (e *Engine) Run(ctx context.Context) (*results.Manifest, error) {
	closeGraph := e.openGraph(ctx)
	defer closeGraph()
	e.paths.hashAll() // now, so that a version also lists the paths of stages that never start
	top := e.topExperiment()
	err := e.Repairing(func() error {
		queue := top.unrecorded(e.outcomes.takeRevoked())
		e.tracker.startPoints(e.plan.Count(), e.plan.Count()-len(queue))
		if err := top.runPoints(ctx, queue); err != nil {
			return err
		}
		if e.outcomes.anyRevoked() {
			return store.ErrDamaged
		}
		if err := top.runSummary(ctx); err != nil {
			return err
		}
		if e.outcomes.anyRevoked() {
			return store.ErrDamaged
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	e.noteDrift()
	e.fillHeader()
	return e.manifest, nil
}

// RunPoint runs the stages of one point alone, without its metrics.
func (e *Engine) RunPoint(ctx context.Context, index int) (record *results.Point, err error) {
	closeGraph := e.openGraph(ctx)
	defer closeGraph()
	err = e.Repairing(func() error {
		e.outcomes.takeRevoked()
		top := e.topExperiment()
		top.records = results.NewManifest(headerOf(e.plan)) // for the earlier trials of a search
		point, err := top.pointAt(index)
		if errors.Is(err, errUnfinished) {
			record = &results.Point{Index: index}
			return nil
		}
		if err == nil {
			record, err = top.runPoint(ctx, point, false)
		}
		return err
	})
	return record, err
}

// Restart forgets all that earlier runs have found, since other machines have been at work. The spec's paths keep the
// hashes and snapshots that they had.
func (e *Engine) Restart() {
	e.manifest = results.NewManifest(headerOf(e.plan))
	e.manifest.SomeStagesOnly = e.wanted != nil
	e.outcomes = newOutcomes()
	e.values = newValues(e.cache, e.outcomes, e.noteOnLoading)
	e.finder = newFinder(e.cache, e.options, e.plan.SecretNames())
	e.ran = newRanStages(e.cache, e.finder.checkout, e.plan.Spec.Name)
	e.host = &host{cache: e.cache, executor: e.options.Executor, secrets: e.plan.SecretNames()}
}

// SetForce replaces the stages that are forced.
func (e *Engine) SetForce(stages []string) { e.options.Force = stages }

// AtLastPoint has each Run call f, which must not block, once its last point, or its last search, has begun.
func (e *Engine) AtLastPoint(f func()) { e.atLastPoint = f }

// SnapshotFiles copies the commands' files aside now, and not only when the first stage is computed.
func (e *Engine) SnapshotFiles() { e.paths.snapshotAll() }

// Repairing calls try again for as long as it meets damaged values, within reason.
func (e *Engine) Repairing(try func() error) error {
	// Each try repairs at least the last damaged stage of every chain.
	for range 2*len(e.plan.Spec.AllStageNames()) + 3 {
		if err := try(); !errors.Is(err, store.ErrDamaged) {
			return err
		}
	}
	const message = "values keep vanishing from the cache in %s, or changing there; " +
		"check its disk, or use another with --cache"
	return fmt.Errorf(message, e.cache.Dir)
}

func (e *Engine) openGraph(ctx context.Context) (closeIt func()) {
	e.graph = graph.New(ctx, e.scheduler)
	return e.graph.Close
}

// endsRun reports whether an error is more than the failure of one stage.
func endsRun(ctx context.Context, err error) bool {
	return err != nil && (ctx.Err() != nil || errors.Is(err, store.ErrDamaged) || errors.Is(err, store.ErrUnwritable))
}
