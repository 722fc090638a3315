package slurm

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"time"

	"github.com/xp/xp/runner/internal/machine"
	"github.com/xp/xp/runner/internal/results"
	"github.com/xp/xp/runner/progress"
)

// retryLimit returns how long to keep asking a controller that does not answer.
func (s *Submission) retryLimit() time.Duration {
	if s.Detach {
		return shortRetryLimit
	}
	return longRetryLimit
}

func (s *Submission) askQueue(ctx context.Context, limit time.Duration) (tasks queue, err error) {
	err = retryFor(ctx, limit, func() error {
		tasks, err = s.client.squeue(ctx)
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("%w; the jobs go on, and a later run collects them", err)
	}
	return tasks, nil
}

// wait returns the tasks' last states once none is active. With Detach, it returns a *Detached instead of waiting.
//
// It asks the controller less often as time goes by. In between it reads the tasks' own files, which show their
// progress, and when it is worth asking again.
func (s *Submission) wait(ctx context.Context) (queue, error) {
	known := queue{}
	if len(s.arrays) == 0 {
		return known, nil
	}
	defer s.progress.Store(nil)
	since := time.Now()
	wasAtWork := true
	for {
		tasks, err := s.askQueue(ctx, s.retryLimit())
		if err != nil {
			return nil, err
		}
		maps.Copy(known, tasks)
		left := tasks.active()
		if left.Tasks == 0 {
			return known, nil
		}
		if err := tasks.checkLimits(); err != nil {
			return nil, err
		}
		if s.Detach {
			return nil, left
		}
		if s.inherited {
			s.noteTakeover(left)
			s.inherited = false
		}
		for due := time.Now().Add(pauseAfter(time.Since(since))); time.Now().Before(due); {
			progress, atWork := s.folder.sumProgress(s.Plan.Count(), s.arrays, tasks)
			s.progress.Store(progress)
			if wasAtWork && !atWork {
				since = time.Now()
				due = since
			}
			wasAtWork = atWork
			if err := machine.Sleep(ctx, shortestPause); err != nil {
				return nil, err
			}
		}
	}
}

// sumProgress adds up what the active tasks say of themselves. atWork is whether any has more to do.
func (f Folder) sumProgress(points int, arrays []array, tasks queue) (sum *progress.Report, atWork bool) {
	sum = &progress.Report{Points: points}
	unfinished := map[int]bool{} // points
	written := f.names()         // one listing spares a look-up for each task that waits
	for number, a := range arrays {
		for index, items := range a.Tasks {
			state, listed := tasks[taskName(a.Job, index)]
			if !listed || !state.active() {
				continue
			}
			var own taskProgress
			if name := f.progressPath(number, index); written[filepath.Base(name)] {
				_ = readJSON(name, &own) // it is only for show
			}
			// Slurm's word may be old, and so may the file of a task that was requeued.
			if state.pending() && !own.Ended && time.Since(own.Written) > longestPause {
				own.Running = nil
				sum.Queued++
				if sum.QueueReason == "" && state.reason != "None" {
					sum.QueueReason = state.reason
				}
			}
			sum.Running = append(sum.Running, own.Running...)
			atWork = atWork || !own.Ended
			for _, i := range items[min(own.ItemsDone, len(items)):] {
				unfinished[i.Point] = true
			}
		}
	}
	delete(unfinished, results.InSummary)
	sum.PointsDone = sum.Points - len(unfinished)
	return sum, atWork
}

// Progress may be called from any goroutine while Run runs.
func (s *Submission) Progress() progress.Report {
	if report := s.progress.Load(); report != nil {
		return *report
	}
	return s.engine.Progress()
}
