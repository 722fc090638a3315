package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/xp/xp/runner/internal/cache"
	"github.com/xp/xp/runner/internal/graph"
	"github.com/xp/xp/runner/internal/plan"
	"github.com/xp/xp/runner/internal/sched"
	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/driver"
)

// attempt is one try at computing a job.
type attempt struct {
	job    *Job
	inputs []*loading
	shell  *driver.Shell // for a visit, whose outputs are not kept

	unlock    func()
	scratch   string // the process's own folder, as it was at the start
	folders   scratchFolders
	workspace *workspace // if the stage has asked for one
	loans     loans
	snapshots []*snapshot // that the stage was given

	started, ended time.Time
	outcome        *Outcome
	failure        error // the stage's own
	loanChanged    error // that a lent input was changed while it ran
}

// run holds resources only while the stage runs and its outputs are stored. The checks that follow may have to wait.
func (a *attempt) run(ctx context.Context) (*Outcome, error) {
	s := a.job.step
	e := s.engine()
	a.folders.cache = e.cache
	defer a.folders.remove()
	wants := a.job.Resources
	err := e.graph.Add(&graph.Action{
		Path:      s.set.pathOf(s.stage()),
		Needs:     actionsOf(a.inputs),
		Resources: &sched.Request{CPUs: wants.CPUs, GPUs: wants.GPUs, Memory: wants.Memory, Priority: s.set.priority},
		Do:        a.compute,
	}).Wait()
	if a.unlock != nil {
		defer a.unlock()
	}
	if a.started.IsZero() { // it never began, or another process had just finished it
		return a.outcome, err
	}
	return a.conclude(ctx, err)
}

// compute runs the stage and stores its outputs. Its error is one that is not the stage's own.
func (a *attempt) compute(ctx context.Context, grant *sched.Grant) (err error) {
	j, e := a.job, a.job.step.engine()
	if a.shell == nil && e.isWorthLocking(j) {
		if a.unlock, err = e.cache.Lock(j.Computation().Recipe); err != nil {
			return err
		}
		// Another process may have finished it since the first look.
		if !j.Forced {
			a.outcome = j.lookupInCache()
		}
		if a.outcome != nil {
			return nil
		}
	}
	if a.scratch, err = e.cache.Scratch(); err != nil {
		return err
	}
	e.paths.snapshotAll()

	a.outcome = new(Outcome)
	a.started = time.Now()
	values, err := a.callStage(ctx, grant)
	a.ended = time.Now()
	a.outcome.Ended = a.ended.UnixMilli()
	if j.IsCommand() {
		a.outcome.Checkout = e.finder.checkout
		// A result from a machine whose clock is ahead must not undo this one.
		a.outcome.Ended = max(a.outcome.Ended, e.finder.library.LatestComputed(j.Computation().Recipe)+1)
	}
	a.outcome.Seconds = a.ended.Sub(a.started).Round(time.Microsecond).Seconds()
	e.lastTook.Store(j.Name(), a.ended.Sub(a.started))
	if e.options.OnNode && a.workspace != nil {
		err = cmp.Or(a.outliveCommand(ctx), err)
	}
	a.loanChanged = a.loans.end()
	if a.loanChanged != nil {
		e.changesLoans.Store(j.Name(), true)
		err = a.loanChanged
	}
	if err == nil && a.shell == nil {
		err = a.storeOutputs(values)
	}
	if endsRun(ctx, err) || errors.Is(err, cache.ErrBusy) {
		return err
	}
	a.failure = err
	return nil
}

// isWorthLocking reports false where a lock would cost more than it could save, going by the stage's last point.
// At worst, two processes then do the same work.
func (e *Engine) isWorthLocking(j *Job) bool {
	took, known := e.lastTook.Load(j.Name())
	return !known || !j.isQuick(took.(time.Duration))
}

// isQuick reports whether a job that takes so long runs no program, and costs about as much as writing a file does.
func (j *Job) isQuick(took time.Duration) bool {
	return took < 200*time.Microsecond && j.launcher() == nil
}

// outliveCommand waits a moment after a command has ended, and returns an error if the run is stopped meanwhile.
//
// A cluster signals all of a task's processes, in no order. So a program may save its checkpoint and exit with status
// 0 before xp hears of the signal, and its half-finished outputs would pass for a result.
func (a *attempt) outliveCommand(ctx context.Context) error {
	const least, most = 50 * time.Millisecond, time.Second
	select {
	case <-time.After(min(max(a.ended.Sub(a.started)/4, least), most)):
	case <-ctx.Done():
	}
	if ctx.Err() != nil {
		a.workspace.Succeeded = a.workspace.lent.Succeeded // as it was before this attempt
	}
	return ctx.Err()
}

func (a *attempt) callStage(ctx context.Context, grant *sched.Grant) (values map[string]stages.Value, err error) {
	s := a.job.step
	e := s.engine()
	if err := s.recorder.checkAnswers(); err != nil {
		return nil, err
	}
	call, err := a.bind()
	if err != nil {
		return nil, err
	}
	provisions := &driver.Provisions{Grant: grant, GPUs: grant.GPUs(), TempDir: a.folders.make}
	if a.job.Resources.CPUs > 0 {
		provisions.CPUs, _ = grant.Threads()
	}
	w := stages.WorkFor(provisions)
	running := e.tracker.start(s.name(), s.set.shown.Label, w)
	defer e.tracker.stop(running)
	var workspaceErr error
	provisions.Workspace = sync.OnceValues(func() (*driver.Workspace, error) {
		a.workspace, workspaceErr = a.openWorkspace(running)
		if workspaceErr != nil {
			return nil, workspaceErr
		}
		return &a.workspace.lent, nil
	})

	limited := ctx
	if limit := a.job.Resources.Time; limit > 0 && a.shell == nil {
		var cancel context.CancelFunc
		tooLong := fmt.Errorf("it was stopped at its time limit of %v", limit)
		limited, cancel = context.WithTimeoutCause(ctx, limit, tooLong)
		defer cancel()
	}
	err = e.values.blamingDamage(func() (err error) {
		values, err = call.Run(limited, w, s.planned.Outputs)
		return err
	})
	a.outcome.Notes = w.Notes()
	if limited.Err() != nil {
		return nil, context.Cause(limited) // a stage that was cut short may not have noticed
	}
	return values, cmp.Or(workspaceErr, err)
}

// bind fills in the stage's inputs and paths.
func (a *attempt) bind() (stages.Call, error) {
	s := a.job.step
	e := s.engine()
	values := map[*plan.Input]stages.Value{}
	for i, input := range s.planned.Inputs {
		value, err := a.inputs[i].result()
		if err != nil {
			return stages.Call{}, fmt.Errorf("%s: %w", input.Label, err)
		}
		_, mustCopy := e.changesLoans.Load(s.name())
		if file, isFile := value.(*stages.File); isFile && !mustCopy {
			value = a.loans.offer(input.Label, file)
		}
		values[input] = value
	}
	paths := map[*plan.Path]stages.Path{}
	for _, path := range s.planned.Paths {
		toRead, err := a.pathToRead(path)
		if err != nil {
			return stages.Call{}, err
		}
		paths[path] = toRead
	}
	return s.planned.Bind(
		func(input *plan.Input) any { return values[input] },
		func(path *plan.Path) stages.Path { return paths[path] },
	)
}

// pathToRead returns data where it is, and kept files in their snapshot.
func (a *attempt) pathToRead(path *plan.Path) (stages.Path, error) {
	paths := a.job.step.engine().paths
	state := paths.hash(a.job.Name(), path)
	if !path.Keep {
		return path.Path, state.err
	}
	copied, err := paths.snapshotOf(state)
	if err != nil {
		return stages.Path{}, err
	}
	a.snapshots = append(a.snapshots, copied)
	return copied.path, nil
}

func (a *attempt) storeOutputs(values map[string]stages.Value) error {
	s := a.job.step
	ownFolders := slices.Clone(a.folders.made)
	if a.workspace != nil {
		ownFolders = append(ownFolders, a.workspace.lent.Folder)
	}
	a.outcome.fresh = map[string]stages.Value{}
	for i := range s.planned.Outputs {
		declared := &s.planned.Outputs[i]
		stored := cache.Output{Name: storedName(declared), IsTree: declared.Stored() == stages.FileType}
		if value := values[declared.Name]; value != nil {
			var err error
			if stored.Ref, err = s.engine().values.put(value, ownFolders); err != nil {
				return err
			}
			stored.WithoutParams = hashWithoutParams(value)
			if !stored.IsTree && !stored.Ref.IsInline() { // a file's folder is about to go
				a.outcome.fresh[stored.Name] = value
			}
		}
		a.outcome.Outputs = append(a.outcome.Outputs, stored)
	}
	return nil
}
