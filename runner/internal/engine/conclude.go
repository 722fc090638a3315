package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/xp/xp/runner/internal/cache"
	"github.com/xp/xp/runner/internal/store"
	"github.com/xp/xp/stages"
)

// review is what the checks after an attempt have found.
type review struct {
	doubts  []string // about what the stage read; with any, its result is used but not cached
	changed error    // a file of its recipe has changed, which fails the stage
	stopped error    // what kept the stage from ending by itself, or its outcome from being trusted
}

// conclude checks that the result is true to its recipe, records it in the cache, and deals with the workspace.
// stopped is what has kept the stage from ending by itself.
func (a *attempt) conclude(ctx context.Context, stopped error) (*Outcome, error) {
	found := a.review(ctx, stopped)
	a.failure = cmp.Or(a.failure, found.changed)
	switch {
	case a.failure != nil:
		a.markFailed()
	case found.stopped == nil && a.shell == nil:
		found.stopped = a.record(found.doubts)
	}
	if a.workspace != nil {
		a.leaveWorkspace(found)
	}
	return a.outcome, found.stopped
}

func (a *attempt) review(ctx context.Context, stopped error) review {
	s := a.job.step
	found := review{stopped: stopped, changed: s.recorder.checkFiles()}
	for _, path := range s.planned.Paths {
		doubt, err := s.engine().paths.checkData(s.name(), path, a.started, a.ended)
		if doubt != "" {
			found.doubts = append(found.doubts, doubt)
		}
		found.changed = cmp.Or(found.changed, err)
	}
	if a.workspace != nil {
		doubts, err := a.workspace.close(a.outcome)
		found.doubts = append(found.doubts, doubts...)
		found.stopped = cmp.Or(found.stopped, err)
	}
	// Whatever became of a stage whose files were taken from under it, it cannot be trusted.
	if ctx.Err() == nil && a.lostFiles() {
		found.stopped = store.ErrDamaged
	}
	return found
}

// lostFiles reports whether the process's scratch folder has gone, or a snapshot that the stage was given is damaged.
func (a *attempt) lostFiles() bool {
	paths := a.job.step.engine().paths
	isDamaged := func(copied *snapshot) bool { return !paths.isIntact(copied) }
	return cache.Lost(a.scratch) || slices.ContainsFunc(a.snapshots, isDamaged)
}

func (a *attempt) markFailed() {
	outcome := a.outcome
	outcome.Failure = failedBy(a.failure)
	outcome.Outputs = nil
	outcome.fresh = nil
	if outcome.Reads.Given() {
		a.job.finder().readSet(outcome.Reads) // so that ReadPaths has the file that is to be mended
	}
}

func (a *attempt) leaveWorkspace(found review) {
	interrupted := found.stopped != nil
	unchanged := found.changed == nil && a.loanChanged == nil && len(found.doubts) == 0
	trusted := unchanged && !errors.Is(found.stopped, store.ErrDamaged)
	a.workspace.leave(a.outcome, interrupted, trusted)
	if interrupted && a.workspace.stays {
		a.job.step.engine().tracker.addLeft(LeftWorkspace{a.job.Name(), a.job.Label(), a.workspace.Dir})
	}
}

// record puts the result in the cache, unless it is not worth that or there are doubts about what it was made from.
func (a *attempt) record(doubts []string) error {
	if len(doubts) == 0 {
		if !a.isWorthCaching() {
			return nil
		}
		e := a.job.step.engine()
		if a.job.IsCommand() {
			e.ran.add(a.job.Name())
		}
		return e.cache.Add(a.job.Computation().Recipe, &a.outcome.Result)
	}
	note := doubts[0]
	if len(doubts) > 1 {
		note += fmt.Sprintf(", as did %s", stages.Counted(len(doubts)-1, "more path"))
	}
	note += ", so this result is not kept in the cache"
	if a.workspace != nil {
		note += "; if that did no harm, `xp accept` lets it be used again"
	}
	a.outcome.Unstable = true
	a.outcome.Notes = append(a.outcome.Notes, note)
	return nil
}

// isWorthCaching reports false where writing the result down, and removing it again, would take longer than it could
// save. A disposable cache serves only this run's later points, which seldom ask for a key again.
func (a *attempt) isWorthCaching() bool {
	e := a.job.step.engine()
	if !e.options.DisposableCache || a.job.SeenBefore {
		return true
	}
	return !a.job.isQuick(a.ended.Sub(a.started))
}
