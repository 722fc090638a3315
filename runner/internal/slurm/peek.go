package slurm

import (
	"context"
	"errors"

	"github.com/xp/xp/runner/internal/cache"
	"github.com/xp/xp/runner/internal/engine"
	"github.com/xp/xp/runner/internal/plan"
)

// ErrNotSubmitted means that a folder has no jobs: they are about to be submitted, or have been collected.
var ErrNotSubmitted = errors.New("nothing is submitted")

// Peek says how far a submission has come, and changes nothing. p is its frozen spec.
// The listener among the options hears of all that has finished.
func Peek(ctx context.Context, folder Folder, p *plan.Plan, c *cache.Cache, options engine.Options) (engine.Progress, error) {
	arrays := folder.arrays()
	if len(arrays) == 0 {
		return engine.Progress{}, ErrNotSubmitted
	}
	last := arrays[len(arrays)-1]
	states, err := squeue(ctx, last.Name)
	if err != nil {
		return engine.Progress{}, err
	}
	options.Force = last.Force
	options.Results = last.Results
	options.Executor = &login{
		folder:    folder,
		store:     c.Store,
		ledger:    folder.readLedger(arrays, states),
		differing: map[string]bool{},
	}
	e, err := engine.New(p, c, options)
	if err != nil {
		return engine.Progress{}, err
	}
	if _, err := e.Run(ctx); err != nil {
		return engine.Progress{}, err
	}
	return *folder.survey(p.Count(), arrays, states), nil
}
