package slurm

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/xp/xp/runner/internal/cache"
	"github.com/xp/xp/runner/internal/engine"
	"github.com/xp/xp/runner/internal/plan"
	"github.com/xp/xp/runner/internal/results"
)

// CacheDir returns the cache that holds the submission.
func (f Folder) CacheDir() string { return filepath.Dir(filepath.Dir(string(f))) }

// task is one task of an array, on its node.
type task struct {
	folder        Folder
	plan          *plan.Plan
	cache         *cache.Cache
	engine        *engine.Engine
	arrays        []array
	number, index int
	log           io.Writer

	current *item
	others  func(engine.Place) error // holds the steps of other items
	done    atomic.Int64
}

// taskProgress is what a task tells the login node while it runs.
type taskProgress struct {
	ItemsDone int
	Running   []engine.Activity
}

// RunTask runs this process's task of an array. p is the submission's frozen spec.
func RunTask(ctx context.Context, folder Folder, number int, p *plan.Plan, log io.Writer) error {
	t := &task{folder: folder, plan: p, arrays: folder.arrays(), number: number, log: log, current: new(item)}
	var err error
	t.index, err = strconv.Atoi(os.Getenv("SLURM_ARRAY_TASK_ID"))
	if err != nil || number < 0 || number >= len(t.arrays) || t.index < 0 || t.index >= len(t.arrays[number].Tasks) {
		return errors.New("this command is for the tasks that `xp run --on slurm` submits")
	}
	if t.cache, err = cache.Open(folder.CacheDir()); err != nil {
		return err
	}
	defer t.cache.Close()
	if err := t.start(); err != nil {
		return err
	}
	if t.arrays[number].Probe {
		return t.engine.Execute(ctx, func(*results.Manifest) error { return nil })
	}
	defer t.publishProgress()()
	return t.runItems(ctx, t.arrays[number].Tasks[t.index])
}

func (t *task) start() (err error) {
	if err := t.cache.Join(string(t.folder)); err != nil {
		return err
	}
	t.others = func(engine.Place) error { return engine.ErrPending }
	own := func(place engine.Place) bool {
		return place.Point == t.current.Point && slices.Contains(t.current.Stages, place.Stage)
	}
	cpus, _ := strconv.Atoi(os.Getenv("SLURM_CPUS_PER_TASK"))
	t.engine, err = engine.New(t.plan, t.cache, engine.Options{
		Jobs: cmp.Or(cpus, runtime.GOMAXPROCS(0)),
		Force: func(place engine.Place) bool {
			return own(place) && slices.Contains(t.arrays[t.number].Force, place.Stage)
		},
		Hold: func(place engine.Place) error {
			if own(place) {
				return nil
			}
			return t.others(place)
		},
		Answer: func(q engine.Question) (string, error) { // another stage may go to another kind of node
			return t.folder.answer(q, t.arrays[t.number].Probe || slices.Contains(t.current.Stages, q.Stage))
		},
	})
	return err
}

// grace is how long a task must outlive a failure for it to stand. Slurm signals a cancelled task's processes
// in no order, so a command may die of that before xp hears of it.
const grace = time.Second

func (t *task) runItems(ctx context.Context, items []*item) error {
	header, err := t.folder.Frozen().Header()
	if err != nil {
		return err
	}
	changed, err := t.engine.ChangedPaths(header.Paths)
	if err != nil {
		return err
	}
	file, err := os.OpenFile(t.folder.path("%d-%d.reports", t.number, t.index), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
	if err != nil {
		return err
	}
	defer file.Close()
	reports, failed := json.NewEncoder(file), map[string]time.Time{}
	defer func() {
		for id, when := range failed {
			select {
			case <-time.After(time.Until(when.Add(grace))):
			case <-ctx.Done():
			}
			if ctx.Err() != nil && time.Since(when) < grace {
				_ = reports.Encode(report{Item: id, Doubted: true}) // or else it is reported as a failure
			}
		}
	}()
	for _, t.current = range items {
		r := report{Item: t.current.id()}
		if r.Results, err = t.runItem(ctx, changed); err != nil {
			return err
		}
		if t.done.Add(1); slices.ContainsFunc(r.Results, func(result engine.Result) bool { return result.Failed != nil }) {
			failed[r.Item] = time.Now()
		}
		if err := reports.Encode(r); err != nil {
			return err
		}
	}
	return nil
}

// runItem returns what became of the current item's own stages.
func (t *task) runItem(ctx context.Context, changed []string) (all []engine.Result, err error) {
	switch {
	case len(changed) > 0:
		for _, stage := range t.current.Stages {
			all = append(all, engine.Result{Stage: stage, Failed: &engine.Failed{Message: changed[0] + " since the work was submitted; run again"}})
		}
	case t.current.Point == engine.InSummary:
		fmt.Fprintln(t.log, "xp: the summary")
		// It goes ahead without the points that have failed for good, and waits for the rest.
		owners, ledger := split(t.plan), t.folder.readLedger(t.cache, t.arrays[:t.number], nil)
		t.others = func(place engine.Place) error { return ledger.hold(owners[place], place.Stage) }
		err = t.engine.Execute(ctx, func(*results.Manifest) error { return nil })
		all = t.engine.SummaryResults()
	default:
		fmt.Fprintln(t.log, "xp:", t.current.Stages, t.plan.Point(t.current.Point).Label())
		all, err = t.engine.ExecutePoint(ctx, t.current.Point)
	}
	return slices.DeleteFunc(all, func(result engine.Result) bool { return !slices.Contains(t.current.Stages, result.Stage) }), err
}

// publishProgress writes the task's progress every second until stop is called.
func (t *task) publishProgress() (stop func()) {
	ticker, stopped, done := time.NewTicker(time.Second), make(chan struct{}), make(chan struct{})
	go func() {
		defer close(done)
		for {
			select {
			case <-stopped:
				return
			case <-ticker.C:
				progress := taskProgress{int(t.done.Load()), t.engine.Progress().Running}
				_ = writeJSON(t.folder.path("%d-%d.progress", t.number, t.index), progress, os.Rename) // it is only for show
			}
		}
	}()
	return func() {
		ticker.Stop()
		close(stopped)
		<-done
	}
}
