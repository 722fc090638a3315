package runner

import (
	"context"
	"io"

	"github.com/xp/xp/runner/internal/cache"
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

// Detached is the error with which a run leaves its work on the cluster.
type Detached = slurm.Detached

// ErrTerminated, as the cause with which a run's context ends, leaves its jobs on the cluster. Any other cancels them.
var ErrTerminated = slurm.ErrTerminated

// submission returns the experiment's work on the cluster, or nil if it is to run here.
func (x *Experiment) submission(ctx context.Context, c *cache.Cache) (*slurm.Submission, error) {
	o := x.options
	if o.On == Local || o.On != Slurm && !c.HasSubmissions() {
		return nil, nil
	}
	s, err := slurm.Prepare(ctx, slurm.Request{Plan: x.plan, Source: x.source, Options: x.slurm, Jobs: o.Jobs, Force: o.Force, Detach: o.Detach}, c)
	if o.On != Slurm && (err != nil || !s.Exists()) {
		return nil, nil
	}
	return s, err
}

// RunSlurmTask is what a task of a submitted job array does. Only the command line has a use for it.
func RunSlurmTask(ctx context.Context, folder string, array int, kinds []*stages.Kind, log io.Writer) error {
	submission := slurm.Folder(folder)
	x, err := Load(submission.Frozen().Path(results.SpecFile), Options{Stages: kinds, Cache: submission.CacheDir()})
	if err != nil {
		return err
	}
	return slurm.RunTask(ctx, submission, array, x.plan, log)
}
