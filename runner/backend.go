package runner

import (
	"context"
	"io"
	"path/filepath"

	"github.com/xp/xp/runner/internal/cache"
	"github.com/xp/xp/runner/internal/engine"
	"github.com/xp/xp/runner/internal/live"
	"github.com/xp/xp/runner/internal/results"
	"github.com/xp/xp/runner/internal/slurm"
	"github.com/xp/xp/stages"
)

// Backend says where stages are computed. The zero Backend is Local, unless the same work was submitted
// to Slurm and has not been collected.
type Backend string

const (
	Local Backend = "local"
	Slurm Backend = "slurm"
)

// Detached is the error with which a run leaves its work on the cluster. It has the jobs' numbers as Jobs,
// and the number of tasks that have not ended as Tasks.
type Detached = slurm.Detached

// ErrTerminated, as the cause with which a run's context ends, leaves its jobs on the cluster. Any other cancels them.
var ErrTerminated = slurm.ErrTerminated

// backend gets every stage of a plan computed.
type backend interface {
	Run(ctx context.Context) (*results.Manifest, error)
	Progress() Progress
	// Values returns the engine that can load and save the values of Run's manifest.
	Values() *engine.Engine
	// Close ends a run that came to err, and returns that with any error of its own.
	Close(ctx context.Context, err error) error
}

// localBackend is an engine that computes on this machine, and shows other processes how far it has come.
type localBackend struct {
	*engine.Engine
	stopPosting func()
}

func (b localBackend) Values() *engine.Engine { return b.Engine }

func (b localBackend) Close(_ context.Context, err error) error {
	b.stopPosting()
	return err
}

func (x *Experiment) backend(ctx context.Context, c *cache.Cache) (backend, error) {
	submission, err := x.submission(ctx, c)
	if err != nil {
		return nil, err
	}
	if x.options.Note != nil {
		slurm.NoteOtherJobs(ctx, c, x.source, submission, x.options.Note)
	}
	if submission != nil {
		return submission, nil
	}
	return x.localBackend(c)
}

// submission returns the run's work on Slurm, or nil if the run is to be local.
func (x *Experiment) submission(ctx context.Context, c *cache.Cache) (*slurm.Submission, error) {
	o := x.options
	if o.On == Local || o.On == "" && len(c.Submissions()) == 0 {
		return nil, nil
	}
	request := slurm.Request{Plan: x.plan, Engine: x.engineOptions(nil), Options: x.slurm, Detach: o.Detach}
	submission, err := slurm.Prepare(ctx, request, c)
	if o.On == Slurm || err == nil && submission.Exists() {
		return submission, err
	}
	return nil, nil // the local run meets any error again
}

func (x *Experiment) localBackend(c *cache.Cache) (backend, error) {
	state := live.State{Name: x.Name(), Source: x.source, Overrides: x.options.Set, Swept: x.plan.Swept}
	board := live.NewBoard(c, state)
	options := x.engineOptions(engine.Local{})
	options.Listener = board.Listener(options.Listener)
	e, err := x.engine(c, options)
	if err != nil {
		return nil, err
	}
	return localBackend{e, board.Post(e.Progress)}, nil
}

func (x *Experiment) engine(c *cache.Cache, options engine.Options) (*engine.Engine, error) {
	e, err := engine.New(x.plan, c, options)
	if err != nil {
		return nil, &SpecError{Err: err}
	}
	return e, nil
}

func (x *Experiment) engineOptions(executor engine.Executor) engine.Options {
	o := x.options
	var replay results.Version
	if file := x.plan.Spec.Files[0]; file != x.source && len(o.Set) == 0 { // the spec.yaml of a version, as it is
		replay = results.Version(filepath.Dir(file))
	}
	return engine.Options{
		Replay:          replay,
		Executor:        executor,
		Threads:         o.Jobs,
		Source:          x.source,
		Results:         x.resultsFolder,
		Force:           o.Force,
		Resume:          o.Resume,
		Only:            o.Only,
		DisposableCache: x.disposableCache,
		Listener:        engine.Listener{Note: o.Note, Printed: o.Stream},
	}
}

// RunSlurmTask is what a task of a submitted job array does. Only the command line has a use for it.
func RunSlurmTask(ctx context.Context, folder string, array int, kinds []*stages.Kind, log io.Writer) error {
	submission := slurm.Folder(folder)
	x, err := Load(submission.Frozen().Path(results.SpecFile), Options{Stages: kinds, Cache: submission.CacheDir()})
	if err != nil {
		return err
	}
	return slurm.RunTask(ctx, submission, array, x.plan, x.source, log)
}
