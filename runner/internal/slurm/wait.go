package slurm

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/xp/xp/runner/internal/engine"
	"github.com/xp/xp/runner/internal/results"
)

// patience is how long squeue may keep failing, as it does while Slurm's controller restarts.
const patience = 5 * time.Minute

// wait returns the tasks' last states once none is active. It asks less often as time goes by, to spare the controller.
func (s *Submission) wait(ctx context.Context, arrays []array) (map[string]taskState, error) {
	defer s.progress.Store(nil)
	known := map[string]taskState{}
	start, answered := time.Now(), time.Now()
	for len(arrays) > 0 {
		states, err := squeue(ctx, s.jobName)
		if err != nil && (s.Detach || time.Since(answered) > patience) {
			return nil, fmt.Errorf("%w; the jobs go on, and a later run collects them", err)
		}
		if err == nil {
			answered = time.Now()
			left := new(Detached)
			for task, state := range states {
				if known[task] = state; state.active() {
					job, _, _ := strings.Cut(task, "_")
					left.Jobs, left.Tasks = append(left.Jobs, job), left.Tasks+1
				}
			}
			if slices.Sort(left.Jobs); left.Tasks == 0 {
				break
			}
			if left.Jobs = slices.Compact(left.Jobs); s.Detach {
				return nil, left
			}
			s.progress.Store(s.folder.survey(s.Plan.Count(), arrays, states))
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(min(max(time.Since(start)/20, 200*time.Millisecond), 15*time.Second)):
		}
	}
	return known, nil
}

// survey adds up what the active tasks say of themselves.
func (f Folder) survey(points int, arrays []array, states map[string]taskState) *engine.Progress {
	progress := &engine.Progress{Points: points}
	waiting := map[int]bool{} // points
	for number, a := range arrays {
		for task, items := range a.Tasks {
			state, listed := states[fmt.Sprint(a.Job, "_", task)]
			if !listed || !state.active() {
				continue
			}
			var own taskProgress
			if state.state == "PENDING" {
				progress.Queued++
				if progress.QueueReason == "" && state.reason != "None" {
					progress.QueueReason = state.reason
				}
			} else if readJSON(f.progressPath(number, task), &own) == nil {
				progress.Running = append(progress.Running, own.Running...)
			}
			for _, i := range items[min(own.ItemsDone, len(items)):] {
				waiting[i.Point] = true
			}
		}
	}
	delete(waiting, results.InSummary)
	progress.PointsDone = progress.Points - len(waiting)
	return progress
}

// Progress may be called from any goroutine while Execute runs.
func (s *Submission) Progress() engine.Progress {
	if progress := s.progress.Load(); progress != nil {
		return *progress
	}
	return s.engine.Progress()
}
