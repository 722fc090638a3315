package slurm

import (
	"context"
	"time"

	"github.com/xp/xp/runner/internal/machine"
)

// cancel ends the jobs, even though ctx has ended. It reports whether their folder is of no more use.
// If Slurm does not take the order, it tells the user so.
func (s *Submission) cancel(ctx context.Context) bool {
	ctx, stop := context.WithTimeout(context.WithoutCancel(ctx), longRetryLimit)
	defer stop()
	err := retryFor(ctx, shortRetryLimit, func() error { return s.client.scancel(ctx) })
	if err != nil {
		const text = "the jobs were not cancelled, since %v; they go on, " +
			"and a later run collects them unless you end them with `scancel --name=%s`"
		s.note(text, err, s.client.name)
		return false
	}
	s.awaitGrace(ctx)
	return true
}

// awaitGrace waits for cancelled tasks to leave their nodes. Their commands may be saving checkpoints, and the tasks
// run from the submission's folder.
func (s *Submission) awaitGrace(ctx context.Context) {
	start := time.Now()
	for told := false; ; {
		tasks, err := s.client.squeue(ctx)
		if err != nil || !tasks.anyOnNodes() {
			return
		}
		if !told && time.Since(start) > shortestPause {
			s.note("the jobs are cancelled; waiting for their commands to end")
			told = true
		}
		if machine.Sleep(ctx, pauseAfter(time.Since(start))) != nil {
			return
		}
	}
}
