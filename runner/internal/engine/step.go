package engine

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync/atomic"

	"github.com/xp/xp/runner/internal/digest"
	"github.com/xp/xp/runner/internal/graph"
	"github.com/xp/xp/runner/internal/plan"
	"github.com/xp/xp/runner/internal/results"
	"github.com/xp/xp/runner/internal/sched"
	"github.com/xp/xp/runner/internal/spec"
	"github.com/xp/xp/stages"
)

// step is a stage at one point, while it runs. Other steps read its fields only once its action has finished.
type step struct {
	set     *stepSet
	planned *plan.Step
	needs   []*step
	action  *graph.Action // nil if it has copied a fixedResult

	inputs      []*output // one for each of planned.Inputs
	recorder    *keyRecorder
	computation *results.Computation
	key         digest.Hash // its computation's, or one that stands for all of an inner spec
	lineage     digest.Hash
	nested      *nested
	state       results.State
	waits       waits
	leftOut     plan.Reason
	failure     *results.Failure

	// users counts the step itself, and those that still need its values in memory.
	users atomic.Int32
	open  *openKey
	holds atomic.Bool // it is among the users of open
}

func (s *step) engine() *Engine { return s.set.experiment.engine }

func (s *step) stage() string { return s.planned.Stage.Name }

// name is the stage as the outermost spec knows it, such as cv.fit.
func (s *step) name() string { return s.set.experiment.plan.NameOf(s.stage()) }

// start adds the step's action, unless it can copy what an earlier point found.
func (s *step) start() {
	if s.copyResult() {
		s.finish()
		return
	}
	action := &graph.Action{
		Path:    s.set.pathOf(s.stage()),
		Do:      func(ctx context.Context, _ *sched.Grant) error { return s.settle(ctx) },
		Finally: func(error) { s.finish() },
	}
	for _, needed := range s.needs {
		if needed.action != nil {
			action.Needs = append(action.Needs, needed.action)
		}
	}
	s.action = s.engine().graph.Add(action)
}

// finish gives up the step's claim on its own values, and on those that it needed.
func (s *step) finish() {
	s.release()
	for _, needed := range s.needs {
		needed.release()
	}
}

func (s *step) release() {
	if s.users.Add(-1) == 0 {
		s.letGo()
	}
}

// letGo frees the step's values, unless another point has the same key. They can still be loaded from the store.
func (s *step) letGo() {
	if s.holds.Swap(false) {
		s.engine().outcomes.leave(s.open)
	}
}

// join makes the step one of those that use its key's outcome and values.
func (s *step) join() {
	s.open = s.engine().outcomes.join(s.key)
	s.holds.Store(true)
}

// settle finds out what the step comes to. Its error is one that ends the run, or damage.
func (s *step) settle(ctx context.Context) error {
	if mistake := s.planned.Mistake(); mistake != nil {
		s.fail(mistake, new(Failed))
		return nil
	}
	s.leftOut = s.planned.LeftOut
	if s.leftOut.IsFinal() || s.planned.StandIn != nil {
		return nil
	}
	if s.planned.Inner != nil {
		return s.settleNested(ctx)
	}
	job, err := s.makeJob(ctx)
	switch {
	case errors.Is(err, plan.ErrEmpty):
		s.leftOut = plan.NeedsAbsent
		return nil
	case endsRun(ctx, err):
		return err
	case err != nil:
		s.computation = nil
		s.fail(err, new(Failed))
		return nil
	}

	s.key = job.Key
	s.lineage = s.findLineage(s.key)
	if s.waits.unknown {
		s.markDeferred(job)
		return nil
	}
	s.join()
	outcome, err := s.engine().outcomes.obtain(ctx, s.open, job, s.engine().options.Executor)
	if errors.Is(err, ErrDeferred) {
		s.markDeferred(job)
		return job.checkAcceptances() // as Compute would have, so that a plan stops where the run will
	}
	if err != nil {
		return err
	}
	if err := s.take(ctx, outcome); err != nil {
		return err
	}
	if s.worksOnTables(job) && s.failure == nil {
		s.lineage = s.lineageByOutputs(outcome)
	}
	s.offerResult()
	return nil
}

// makeJob finds the step's inputs, and makes its key.
func (s *step) makeJob(ctx context.Context) (*Job, error) {
	job := &Job{
		StepID:    StepID{Point: s.set.top.Index, Stage: s.set.prefix + s.stage()},
		Resources: s.planned.Resources,
		Forced:    results.Selects(s.engine().options.Force, s.name()),
		Ready:     true,
		step:      s,
	}
	for _, needed := range s.needs {
		if needed.state != results.Settled {
			s.waits.add(needed.waits)
			job.Ready = false
		}
	}
	if s.leftOut == plan.Later {
		s.computation = &results.Computation{Use: s.planned.Stage.Kind.Name, Key: s.provisionalKey()}
		if s.set.gatherer != nil {
			s.waits.add(s.set.gatherer.waits)
		}
		job.Key = s.computation.Key
		job.Needs = s.waits.keys
		job.Ready = false
		return job, nil
	}
	for _, input := range s.planned.Inputs {
		source, err := s.set.output(input.Stage, input.Output.Name)
		if err != nil {
			return nil, err
		}
		s.inputs = append(s.inputs, source)
		s.waits.add(source.waits)
		job.Ready = job.Ready && !source.deferred
	}
	job.Needs = s.waits.keys
	answered, err := s.makeKey(ctx)
	if err != nil {
		return nil, err
	}
	job.Key = s.computation.Key
	job.Ready = job.Ready && answered
	return job, nil
}

// provisionalKey is for a step whose settings are not known yet. Its path has to serve.
func (s *step) provisionalKey() digest.Hash { return digest.Sum([]byte(s.set.pathOf(s.stage()))) }

// markDeferred notes that the step is still to run. Later steps make provisional keys from its deferredOutputs.
func (s *step) markDeferred(job *Job) {
	s.state = results.Deferred
	if !s.waits.unknown {
		s.waits = waits{keys: []digest.Hash{job.Key}}
	}
	if s.leftOut == plan.Later || slices.ContainsFunc(s.inputs, func(o *output) bool { return o.deferred }) {
		s.state = results.Blocked
	}
	if len(job.Outdated) > 0 {
		s.computation.Seconds = job.Outdated[0].Seconds
		for _, change := range job.Outdated[0].Changes {
			s.computation.Outdated = append(s.computation.Outdated, change.String())
		}
	}
}

// take fills in the step from its outcome.
func (s *step) take(ctx context.Context, outcome *Outcome) error {
	e, computation := s.engine(), s.computation
	computation.Seconds = outcome.Seconds
	if outcome.Reads.Given() {
		computation.Ended = outcome.Ended
	}
	computation.Cached = outcome.Cached
	computation.Notes = outcome.Notes
	computation.Log = outcome.Log
	computation.Unstable = outcome.Unstable
	computation.Resumed = outcome.Resumed
	computation.Accepted = outcome.Accepted
	s.tellOfLog()
	if failed := outcome.Failure; failed != nil {
		s.fail(stages.BadSetting(failed.Setting, "%s", failed.Message), failed)
		return nil
	}
	computation.Reads = e.finder.describeReads(&outcome.Result, s.planned.Pending.Launcher())
	for i := range s.planned.Outputs {
		declared := &s.planned.Outputs[i]
		stored := outcome.Output(storedName(declared))
		if stored == nil || !stored.Ref.Given() {
			if declared.Path != "" {
				computation.Missing = append(computation.Missing, declared.Path)
			}
			continue
		}
		record, err := e.values.describe(computation, declared, stored.Ref)
		if endsRun(ctx, err) {
			return err
		}
		if err != nil {
			s.fail(err, new(Failed))
			return nil
		}
		computation.Outputs = append(computation.Outputs, record)
	}
	return nil
}

func (s *step) tellOfLog() {
	if logged := s.engine().options.Listener.Logged; logged != nil && s.computation.Log.Given() {
		logged(s.name(), s.set.shown, s.computation.Log)
	}
}

// fail records the step's failure. details has what the error lacks.
func (s *step) fail(err error, details *Failed) {
	failure := s.engine().causes.failure(s.name(), s.planned.PlaceOf(err), err)
	failure.What = s.stage()
	failure.LogEnd = details.LogEnd
	failure.Folder = details.Folder
	s.failure = &failure
	if s.computation != nil {
		s.computation.Error = failure.Message
		s.computation.Outputs = nil
	}
}

func (s *step) output(name string) (*output, error) {
	switch {
	case s.planned.StandIn != nil:
		return s.set.experiment.standInOutput(s.planned.StandIn, name)
	case s.state != results.Settled:
		return deferredOutput(s.key, name, s.waits), nil
	case s.nested != nil && !s.gaveNothing():
		return s.nested.outputs.innerOutput(name)
	}
	record := s.computation.Output(name)
	if record == nil {
		return nil, plan.ErrEmpty
	}
	found := s.engine().values.outputOf(s.computation, record)
	found.lineage = s.lineage
	found.memory = &s.open.memory
	return found, nil
}

func (s *step) asRecord() results.Step {
	record := results.Step{
		Stage:       s.stage(),
		LeftOut:     string(s.leftOut),
		Caption:     s.planned.Caption,
		Saved:       s.planned.Saved,
		State:       s.state,
		Computation: s.computation,
		Lineage:     s.lineage,
	}
	if s.computation != nil {
		record.Key = s.computation.Key
	}
	if s.planned.Inner != nil {
		record.Key = s.key
		record.Saved = nil
	}
	if s.nested != nil {
		record.Inner = s.nested.inner
		if !record.Inner.Single && (s.planned.SavesAll || slices.Contains(s.planned.Saved, spec.SweepTable)) {
			record.Saved = []string{spec.SweepTable}
		}
	}
	return record
}

// storedName returns the name by which the cache knows an output.
func storedName(declared *stages.Output) string { return cmp.Or(declared.Path, declared.Name) }
