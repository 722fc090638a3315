package slurm

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/xp/xp/runner/internal/atomicfile"
	"github.com/xp/xp/runner/internal/machine"
)

// TaskCommand is the hidden command that a task runs: xp TaskCommand FOLDER ARRAY.
const TaskCommand = "slurm-task"

// submit sends one round of items, which are in the order of their phases. Each array waits for the earlier phases to
// end, however they do: its tasks see from the cache what they can go on with.
func (s *Submission) submit(ctx context.Context, items []*item) error {
	limits, err := s.readLimits(ctx)
	if err != nil {
		return err
	}
	var awaited, sent []string // jobs
	batches := s.Options.pack(items)
	for n, b := range batches {
		if n > 0 && b.phase != batches[n-1].phase {
			awaited = slices.Clone(sent)
		}
		t := s.Options.timing(b, limits.maxTime)
		for tasks := range slices.Chunk(b.itemsByTask(), limits.maxArray) {
			if s.Options.throttle > 0 { // Slurm throttles each array by itself, so they have to take turns
				awaited = slices.Clone(sent)
			}
			a := array{Tasks: tasks, Retries: s.Options.retries + t.extraTries, Worktime: t.limit - t.warning}
			job, err := s.submitArray(ctx, a, append(s.Options.arguments(b.request, t), after(awaited)...))
			if err != nil {
				return err
			}
			sent = append(sent, job)
		}
	}
	return nil
}

// after returns the options by which a job waits for others to end.
func after(jobs []string) []string {
	if len(jobs) == 0 {
		return nil
	}
	return []string{"--dependency=afterany:" + strings.Join(jobs, ":"), "--kill-on-invalid-dep=yes"}
}

// submitCheck sends the task that answers questions and checks reads, to the kind of node that the items would get.
func (s *Submission) submitCheck(ctx context.Context, items []*item) error {
	limits, err := s.readLimits(ctx)
	if err != nil {
		return err
	}
	batches := s.Options.pack(items)
	// A short job starts sooner. But it may have to hash large data, so it gets no less than an item would.
	longest := slices.MaxFunc(items, func(a, b *item) int { return cmp.Compare(a.Time, b.Time) })
	t := s.Options.timing(&batch{items: []*item{longest}, tasks: 1}, limits.maxTime)
	arguments := s.Options.arguments(mostDemanding(batches), timing{limit: t.limit})
	_, err = s.submitArray(ctx, array{Tasks: [][]*item{nil}, Check: true}, arguments)
	return err
}

func (s *Submission) readLimits(ctx context.Context) (limits siteLimits, err error) {
	partition := cmp.Or(s.Options.partition, os.Getenv("SBATCH_PARTITION"))
	err = retryFor(ctx, s.retryLimit(), func() error {
		limits, err = s.client.readLimits(ctx, partition)
		return err
	})
	if err == nil && limits.maxArray == 0 {
		err = errNoArrays
	}
	return limits, err
}

// submitArray records an array and then submits it, since its tasks may begin before sbatch returns.
func (s *Submission) submitArray(ctx context.Context, a array, arguments []string) (job string, err error) {
	if err := ctx.Err(); err != nil {
		return "", err
	}
	a.Name = s.client.name
	a.Flags = s.Options.flags
	a.Force = s.Engine.Force
	a.Resume = s.Engine.Resume
	a.Results = s.Engine.Results
	number := len(s.arrays)
	path := s.folder.arrayPath(number)
	if err := writeJSON(path, a, atomicfile.Options{}); err != nil {
		return "", err
	}
	a.Job, err = s.sbatchWithRetries(ctx, slices.Concat(arguments, s.taskArguments(number, len(a.Tasks))))
	if err != nil {
		return "", err
	}
	a.Cluster = s.client.cluster
	s.arrays = append(s.arrays, a)
	return a.Job, writeJSON(path, a, atomicfile.Options{})
}

// taskArguments returns the options that are xp's own to set, and the command of each task.
func (s *Submission) taskArguments(number, tasks int) []string {
	indices := fmt.Sprint("0-", tasks-1)
	if s.Options.throttle > 0 {
		indices += fmt.Sprint("%", s.Options.throttle)
	}
	folder := string(s.folder)
	log := filepath.Join(strings.ReplaceAll(folder, "%", "%%"), fmt.Sprintf("%d-%%a.log", number))
	frozen := s.folder.Frozen()
	return []string{
		"--job-name=" + s.client.name,
		"--array=" + indices,
		"--chdir=" + folder,
		"--output=" + log,
		"--open-mode=append", // or a task that is requeued would empty its log
		frozen.Path(scriptFile), frozen.Path(binaryFile), TaskCommand, folder, strconv.Itoa(number),
	}
}

// sbatchTries is how often sbatch must fail, while the controller answers squeue, for that to count as a refusal.
// Its exit status is the same for a refusal and for a time-out.
const sbatchTries = 3

// sbatchWithRetries submits a job, and outlives time-outs of the controller. After one of those the job may or
// may not exist, so it looks for the job before it tries again.
func (s *Submission) sbatchWithRetries(ctx context.Context, arguments []string) (job string, err error) {
	for range sbatchTries {
		job, err = s.client.sbatch(ctx, arguments)
		if err == nil {
			return job, nil
		}
		if err := machine.Sleep(ctx, shortestPause); err != nil {
			return "", err
		}
		tasks, unanswered := s.askQueue(ctx, longRetryLimit)
		if unanswered != nil {
			return "", unanswered
		}
		for _, job := range tasks.active().Jobs {
			if !slices.ContainsFunc(s.arrays, func(a array) bool { return a.Job == job }) {
				return job, nil
			}
		}
	}
	return "", &refusal{fmt.Errorf("%w\nthe work was not submitted", err)}
}
