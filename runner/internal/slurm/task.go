package slurm

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/xp/xp/runner/internal/atomicfile"
	"github.com/xp/xp/runner/internal/cache"
	"github.com/xp/xp/runner/internal/engine"
	"github.com/xp/xp/runner/internal/machine"
	"github.com/xp/xp/runner/internal/plan"
	"github.com/xp/xp/runner/internal/results"
	"github.com/xp/xp/runner/progress"
)

// The roles in which processes join a submission.
const (
	loginRole = "login"
	taskRole  = "task"
)

// checkItem stands for an item in the report of a check.
const checkItem = "check"

// task is one task of an array, on its node. It is the executor there: it computes the steps of the item in hand,
// and takes all others from the cache.
type task struct {
	folder        Folder
	plan          *plan.Plan
	engine        *engine.Engine
	array         array
	number, index int
	started       time.Time
	log           io.Writer
	ledger        func() *ledger // of the earlier arrays; it is read only if the cache lacks something

	current *item
	done    atomic.Int64 // items

	mu    sync.Mutex
	steps []stepReport // of the item in hand
}

// taskProgress is what a task tells the login node while it runs.
type taskProgress struct {
	ItemsDone int
	Running   []progress.Activity
	Written   time.Time
	Ended     bool // the task has done all that it will, and was not interrupted
}

// RunTask runs this process's task of an array.
// p is the submission's frozen spec, and source the file that it came from.
func RunTask(ctx context.Context, folder Folder, number int, p *plan.Plan, source string, log io.Writer) error {
	arrays := folder.arrays()
	index, err := strconv.Atoi(os.Getenv("SLURM_ARRAY_TASK_ID"))
	if err != nil || number < 0 || number >= len(arrays) || index < 0 || index >= len(arrays[number].Tasks) {
		return errors.New("this command is for the tasks that `xp run --on slurm` submits")
	}
	t := &task{
		folder:  folder,
		plan:    p,
		array:   arrays[number],
		number:  number,
		index:   index,
		started: time.Now(),
		log:     log,
		current: new(item),
	}
	t.ledger = sync.OnceValue(func() *ledger { return folder.readLedger(arrays[:number], nil) })
	c, err := cache.Open(folder.CacheDir())
	if err != nil {
		return err
	}
	defer c.Close()
	if err := c.Join(string(folder), taskRole); err != nil {
		return err
	}
	cpus, _ := strconv.Atoi(os.Getenv("SLURM_CPUS_PER_TASK"))
	t.engine, err = engine.New(p, c, engine.Options{
		Executor: t,
		Threads:  cmp.Or(cpus, machine.Threads()),
		Source:   source,
		Results:  t.array.Results,
		Force:    t.array.Force,
		Resume:   t.array.Resume,
		OnNode:   true,
	})
	if err != nil {
		return err
	}
	reports, err := os.OpenFile(folder.reportsPath(number, index), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
	if err != nil {
		return err
	}
	defer reports.Close()
	fmt.Fprintln(reports) // a try that Slurm has requeued may have left half a line
	stopProgress := t.publishProgress(ctx)
	defer stopProgress()
	if t.array.Check {
		return t.check(ctx, json.NewEncoder(reports))
	}
	return t.runItems(ctx, json.NewEncoder(reports))
}

func (t *task) owns(id engine.StepID) bool {
	return id.Point == t.current.Point && slices.Contains(t.current.Stages, id.Stage)
}

func (t *task) Execute(ctx context.Context, job *engine.Job) (*engine.Outcome, error) {
	if t.owns(job.StepID) {
		outcome, err := engine.Local{}.Execute(ctx, job)
		if err == nil {
			t.addStepReport(job, outcome)
		}
		return outcome, err
	}
	if outcome := job.Lookup(); outcome != nil {
		if t.array.Check && outcome.Reads.Given() {
			t.addStepReport(job, outcome)
		}
		return outcome, nil
	}
	if outcome := t.ledger().uncached(job); outcome != nil {
		return outcome, nil
	}
	return nil, engine.ErrDeferred
}

// Answer settles only the questions of the stages in hand, since another stage may go to another kind of node.
func (t *task) Answer(q engine.Question) (string, error) {
	asks := func(stage string) bool { return results.StageName(stage) == q.Stage }
	return t.folder.answer(q, t.array.Check || slices.ContainsFunc(t.current.Stages, asks))
}

func (t *task) addStepReport(job *engine.Job, outcome *engine.Outcome) {
	step := stepReport{StepID: job.StepID, Key: job.Key, Computed: !outcome.Cached, Reads: outcome.Reads.Hash}
	step.Forced = job.Forced && step.Computed
	if outcome.Failure != nil || outcome.Unstable {
		step.Outcome = outcome
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.steps = append(t.steps, step)
}

func (t *task) check(ctx context.Context, reports *json.Encoder) error {
	if _, err := t.engine.Run(ctx); err != nil {
		return err
	}
	return reports.Encode(report{Item: checkItem, Steps: t.steps})
}

// retractionPeriod is how long a task must outlive a failure for it to stand. Slurm signals a cancelled task's
// processes in no order, so a command may die of that before xp hears of it.
const retractionPeriod = time.Second

func (t *task) runItems(ctx context.Context, reports *json.Encoder) error {
	header, err := t.folder.Frozen().Header()
	if err != nil {
		return err
	}
	changed := t.engine.ChangedPaths(header.Paths)
	failedAt := map[string]time.Time{}
	defer retractRecentFailures(ctx, reports, failedAt)
	earlier, _ := t.folder.reports(t.number, t.index) // of a try that Slurm has requeued
	isFirst := true
	for _, next := range t.array.Tasks[t.index] {
		id := next.id()
		if r, reported := earlier[id]; reported && !r.Postponed {
			t.done.Add(1)
			continue
		}
		if !isFirst && !t.hasTimeFor(next) {
			return reports.Encode(report{Item: id, Postponed: true})
		}
		isFirst = false
		t.current = next
		t.steps = nil
		if len(changed) > 0 {
			t.failAll(changed[0] + " since the work was submitted; run again")
		} else if err := t.runItem(ctx); err != nil {
			return err
		}
		t.done.Add(1)
		if slices.ContainsFunc(t.steps, stepReport.failed) {
			failedAt[id] = time.Now()
		}
		if err := reports.Encode(report{Item: id, Steps: t.steps}); err != nil {
			return err
		}
	}
	return nil
}

// hasTimeFor reports whether an item's declared time is left. If not, the item is better begun in the next round.
func (t *task) hasTimeFor(i *item) bool {
	return t.array.Worktime <= 0 || time.Since(t.started)+i.Time < t.array.Worktime
}

// retractRecentFailures waits until each failure stands, and takes back those that the task's end may have caused.
func retractRecentFailures(ctx context.Context, reports *json.Encoder, failedAt map[string]time.Time) {
	for id, when := range failedAt {
		select {
		case <-time.After(time.Until(when.Add(retractionPeriod))):
		case <-ctx.Done():
		}
		if ctx.Err() != nil && time.Since(when) < retractionPeriod {
			_ = reports.Encode(report{Item: id, Retracted: true}) // or else it is reported as a failure
		}
	}
}

func (t *task) failAll(message string) {
	for _, stage := range t.current.Stages {
		t.failWithoutKey(stage, message)
	}
}

func (t *task) failWithoutKey(stage, message string) {
	t.steps = append(t.steps, stepReport{
		StepID:  engine.StepID{Point: t.current.Point, Stage: stage},
		Outcome: &engine.Outcome{Failure: &engine.Failed{Message: message}},
	})
}

func (t *task) runItem(ctx context.Context) error {
	var record *results.Point
	if t.current.Point == results.InSummary {
		fmt.Fprintln(t.log, "xp: the summary")
		m, err := t.engine.Run(ctx)
		if err != nil {
			return err
		}
		record = m.Summary
	} else {
		fmt.Fprintln(t.log, "xp:", t.current.Stages, t.plan.LabelAhead(t.current.Point))
		point, err := t.engine.RunPoint(ctx, t.current.Point)
		if err != nil {
			return err
		}
		record = point
	}
	for _, failure := range record.Failures {
		if slices.Contains(t.current.Stages, failure.What) && record.Step(failure.What).Computation == nil {
			t.failWithoutKey(failure.What, failure.Message)
		}
	}
	return nil
}

// publishProgress writes the task's progress every second until stop is called.
func (t *task) publishProgress(ctx context.Context) (stop func()) {
	publish := func(ended bool) {
		progress := taskProgress{
			ItemsDone: int(t.done.Load()),
			Running:   t.engine.Progress().Running,
			Written:   time.Now(),
			Ended:     ended,
		}
		_ = writeJSON(t.folder.progressPath(t.number, t.index), progress, atomicfile.Options{}) // it is only for show
	}
	ticker := time.NewTicker(time.Second)
	stopped := make(chan struct{})
	var writer sync.WaitGroup
	writer.Go(func() {
		for {
			select {
			case <-stopped:
				return
			case <-ticker.C:
				publish(false)
			}
		}
	})
	return func() {
		ticker.Stop()
		close(stopped)
		writer.Wait()
		publish(ctx.Err() == nil)
	}
}
