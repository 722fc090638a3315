package slurm

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/xp/xp/runner/internal/cache"
	"github.com/xp/xp/runner/internal/engine"
	"github.com/xp/xp/runner/internal/plan"
	"github.com/xp/xp/runner/progress"
)

// ErrNotSubmitted means that a folder has no jobs: they are about to be submitted, or have been collected.
var ErrNotSubmitted = errors.New("nothing is submitted")

// Status is how far a submission has come.
type Status struct {
	Progress progress.Report
	// Idle means that nothing more happens until a run takes over: no task is active, and no xp is waiting.
	Idle bool
}

// Peek returns a submission's status, and changes nothing. p is its frozen spec.
// The listener among the options hears of all that has finished.
func Peek(ctx context.Context, folder Folder, p *plan.Plan, c *cache.Cache, options engine.Options) (Status, error) {
	arrays := folder.arrays()
	if len(arrays) == 0 {
		return Status{}, ErrNotSubmitted
	}
	attended := c.HasLiveMember(string(folder), loginRole)
	tasks, err := recentQueue(ctx, clientOf(arrays))
	if err != nil {
		return Status{}, err
	}
	last := arrays[len(arrays)-1]
	options.Force = last.Force
	options.Results = last.Results
	options.Executor = &login{
		folder:    folder,
		store:     c.Store,
		ledger:    folder.readLedger(arrays, tasks),
		differing: map[string]bool{},
	}
	e, err := engine.New(p, c, options)
	if err != nil {
		return Status{}, err
	}
	if _, err := e.Run(ctx); err != nil {
		return Status{}, err
	}
	progress, _ := folder.sumProgress(p.Count(), arrays, tasks)
	return Status{Progress: *progress, Idle: !attended && tasks.active().Tasks == 0}, nil
}

// lastQueues holds the last answer to each client, since a caller that follows a log peeks again and again.
var lastQueues sync.Map

type datedQueue struct {
	tasks queue
	when  time.Time
}

// recentQueue is squeue that does not ask the controller twice in a short time.
func recentQueue(ctx context.Context, c client) (queue, error) {
	if last, found := lastQueues.Load(c); found && time.Since(last.(datedQueue).when) < 2*shortestPause {
		return last.(datedQueue).tasks, nil
	}
	tasks, err := c.squeue(ctx)
	if err == nil {
		lastQueues.Store(c, datedQueue{tasks, time.Now()})
	}
	return tasks, err
}
