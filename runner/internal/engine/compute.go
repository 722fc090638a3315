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
	"github.com/xp/xp/runner/internal/store"
	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/driver"
)

// slowWork is the number of seconds from which the user is told, before it is repeated, that only reads have changed.
const slowWork = 10

// Compute runs the job's stage on this machine, and stores what it gives.
// If another process is at the same work, it waits for that one's result instead.
func (j *Job) Compute(ctx context.Context) (*Outcome, error) {
	if !j.Ready {
		return nil, ErrDeferred
	}
	j.noteOutdated()
	inputs := j.readInputs(ctx)
	for pause := 5 * time.Millisecond; ; pause = min(2*pause, time.Second) {
		outcome, err := (&attempt{job: j, inputs: inputs}).run(ctx)
		if !errors.Is(err, cache.ErrBusy) {
			return outcome, err
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

func (j *Job) noteOutdated() {
	e := j.step.engine()
	note := e.options.Listener.Note
	if note == nil || len(j.Outdated) == 0 || j.Outdated[0].Seconds < slowWork || !e.tracker.firstNoteAbout(j.Name()) {
		return
	}
	last := j.Outdated[0]
	changed := last.Changes[0].String()
	if len(last.Changes) > 1 {
		changed += fmt.Sprintf(", and %s", stages.Counted(len(last.Changes)-1, "more file"))
	}
	took := time.Duration(last.Seconds) * time.Second
	const text = "%s runs again because %s. It took %v last time. If that change does not matter, " +
		"press Ctrl-C and keep the old result with `xp accept %s %[1]s`"
	note(fmt.Sprintf(text, j.Name(), changed, took, e.plan.Spec.Path))
}

func (j *Job) readInputs(ctx context.Context) (inputs []*reading) {
	s := j.step
	for i, input := range s.planned.Inputs {
		inputs = append(inputs, s.set.read(ctx, s.inputs[i], input.As, input.Member))
	}
	return inputs
}

// attempt is one try at computing a job.
type attempt struct {
	job    *Job
	inputs []*reading
	shell  *driver.Shell // for a visit, whose outputs are not kept

	unlock    func()
	scratch   string // the process's own folder, as it was at the start
	folders   scratchFolders
	workspace *workspace // if the stage has asked for one
	loans     loans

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
	if a.shell == nil {
		if a.unlock, err = e.cache.Lock(j.Run().Recipe); err != nil {
			return err
		}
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
	a.outcome.Seconds = a.ended.Sub(a.started).Round(time.Microsecond).Seconds()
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
	if err := s.identity.checkAnswers(); err != nil {
		return nil, err
	}
	call, err := a.bind()
	if err != nil {
		return nil, err
	}
	job := &driver.Job{Grant: grant, GPUs: grant.GPUs(), TempDir: a.folders.make}
	if a.job.Resources.CPUs > 0 {
		job.CPUs, _ = grant.Threads()
	}
	w := stages.WorkFor(job)
	running := e.tracker.start(s.name(), s.set.shown.Label, w)
	defer e.tracker.stop(running)
	var workspaceErr error
	job.Workspace = sync.OnceValues(func() (*driver.Workspace, error) {
		a.workspace, workspaceErr = a.openWorkspace(running)
		if workspaceErr != nil {
			return nil, workspaceErr
		}
		return &a.workspace.lent, nil
	})

	limited := ctx
	if limit := a.job.Resources.Time; limit > 0 && a.shell == nil {
		var cancel context.CancelFunc
		limited, cancel = context.WithTimeoutCause(ctx, limit, fmt.Errorf("it was stopped at its time limit of %v", limit))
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
	steady := map[*plan.Path]stages.Path{}
	for _, path := range s.planned.Paths {
		var err error
		if steady[path], err = e.paths.steady(s.name(), path); err != nil {
			return stages.Call{}, err
		}
	}
	return s.planned.Bind(
		func(input *plan.Input) any { return values[input] },
		func(path *plan.Path) stages.Path { return steady[path] },
	)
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
			if !stored.IsTree && !stored.Ref.IsInline() { // a file's folder is about to go
				a.outcome.fresh[stored.Name] = value
			}
		}
		a.outcome.Outputs = append(a.outcome.Outputs, stored)
	}
	return nil
}

// conclude checks that the result is true to its recipe, records it in the cache, and deals with the workspace.
// err is what has kept the stage from ending by itself.
func (a *attempt) conclude(ctx context.Context, err error) (*Outcome, error) {
	e, outcome := a.job.step.engine(), a.outcome
	doubts, changed := a.checkWhatItRead()
	if a.workspace != nil {
		readDoubts, closeErr := a.workspace.close(outcome)
		doubts = append(doubts, readDoubts...)
		err = cmp.Or(err, closeErr)
	}
	// Whatever became of a stage whose files were taken from under it, it cannot be trusted.
	if ctx.Err() == nil && cache.Lost(a.scratch) {
		err = store.ErrDamaged
	}
	a.failure = cmp.Or(a.failure, changed)
	if err == nil && a.failure == nil && a.shell == nil {
		err = a.record(doubts)
	}
	if a.failure != nil {
		outcome.Failure = failedBy(a.failure)
		outcome.Outputs = nil
		outcome.fresh = nil
		if outcome.Reads.Given() {
			e.finder.readSet(outcome.Reads) // so that ReadPaths has the file that is to be mended
		}
	}
	if a.workspace != nil {
		trusted := changed == nil && a.loanChanged == nil && len(doubts) == 0 && !errors.Is(err, store.ErrDamaged)
		a.workspace.leave(outcome, err != nil, trusted)
	}
	if err != nil && a.workspace != nil && a.workspace.kept {
		e.tracker.addKept(KeptFolder{a.job.Name(), a.job.step.set.shown.Label, a.workspace.Dir})
	}
	return outcome, err
}

func (a *attempt) checkWhatItRead() (doubts []string, changed error) {
	s := a.job.step
	changed = s.identity.checkFiles()
	for _, path := range s.planned.Paths {
		doubt, err := s.engine().paths.checkData(s.name(), path, a.started, a.ended)
		if doubt != "" {
			doubts = append(doubts, doubt)
		}
		changed = cmp.Or(changed, err)
	}
	return doubts, changed
}

// record puts the result in the cache, unless there are doubts about what it was made from.
func (a *attempt) record(doubts []string) error {
	if len(doubts) == 0 {
		return a.job.step.engine().cache.Add(a.job.Run().Recipe, &a.outcome.Result)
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

// Visit prepares a command's folder, and hands it to the user. Nothing is cached.
func (j *Job) Visit(ctx context.Context, shell *driver.Shell) error {
	visit := &attempt{job: j, inputs: j.readInputs(ctx), shell: shell}
	_, err := visit.run(ctx)
	return cmp.Or(err, visit.failure)
}
