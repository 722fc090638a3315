package engine

import (
	"context"
	"errors"
	"time"

	"github.com/xp/xp/runner/internal/cache"
	"github.com/xp/xp/runner/internal/diag"
	"github.com/xp/xp/runner/internal/digest"
	"github.com/xp/xp/runner/internal/plan"
	"github.com/xp/xp/runner/internal/reads"
	"github.com/xp/xp/runner/internal/results"
	"github.com/xp/xp/stages"
)

// Executor decides where each step runs.
type Executor interface {
	// Execute returns what a job comes to. A stage that fails has an Outcome too.
	// The error is ErrDeferred if the job is left for later, or for another machine.
	Execute(ctx context.Context, job *Job) (*Outcome, error)
	// Answer answers what a stage asks about the machine that it is to run on. To a probe it may return ErrDeferred.
	Answer(Question) (string, error)
}

// ErrDeferred means that a step has not run yet, and will not run here.
var ErrDeferred = errors.New("it has not run yet")

// StepID names a stage at a point.
type StepID struct {
	Point int    // or results.InSummary
	Stage string // or, within a stage that is a spec, a path such as cv[fold=3]/fit
}

// Job is a step that needs an outcome.
type Job struct {
	StepID
	Key       digest.Hash
	Resources plan.Resources

	// Ready means that Key is final. If it is not, the job can be neither found nor run: it Needs the deferred jobs
	// with those keys, or waits for an Answer.
	Ready bool
	Needs []digest.Hash
	// Forced means that the user wants it computed, even if it is cached.
	Forced bool
	// Damaged means that the result which this run had for it has proved damaged.
	Damaged bool
	// SeenBefore means that this run has had an outcome for its key already.
	SeenBefore bool
	// Outdated lists, after a Lookup that found nothing, how the reads of the recipe's earlier results have changed.
	// The newest result comes first.
	Outdated []Outdated

	step *step
}

// Outdated is a result whose recipe still stands, but whose reads do not.
type Outdated struct {
	Ended   int64 // as in cache.Result
	Seconds float64
	Changes []reads.Change
}

// Computation returns all that the job's key is made of.
func (j *Job) Computation() *results.Computation { return j.step.computation }

// Point returns the label and parameters of the job's point in the outermost spec.
func (j *Job) Point() *results.Point { return j.step.set.top }

// Name returns the job's stage as users name it, such as cv.fit.
func (j *Job) Name() string { return j.step.name() }

// Label returns that of the job's point, followed by those of any inner points.
func (j *Job) Label() string { return j.step.set.shown.Label }

// Params returns the parameters of all those points, the outermost first.
func (j *Job) Params() results.Pairs[any] { return j.step.set.shown.Params }

// IsCommand reports whether the job runs a user's program, whose result outlives xp's own binary.
func (j *Job) IsCommand() bool {
	_, byBinary := j.Computation().Identity.Get(results.BinaryFact)
	return !byBinary
}

// Kind returns the kind of the job's stage.
func (j *Job) Kind() *stages.Kind { return j.step.planned.Stage.Kind }

// Grace returns how long the job may take to end once it is asked to.
func (j *Job) Grace() time.Duration { return j.step.planned.Pending.GracePeriod() }

func (j *Job) lookupUnlessForced() *Outcome {
	if j.Forced {
		return nil
	}
	return j.Lookup()
}

// Outcome is what a job came to.
type Outcome struct {
	cache.Result
	Cached   bool
	Unstable bool              `json:",omitempty"` // as in results.Computation
	Accepted *results.Accepted `json:",omitempty"`
	Failure  *Failed           `json:",omitempty"`

	fresh map[string]stages.Value // what was just computed, and so need not be loaded
}

// Failed is a stage's failure, in a form that can be handed from one process to another.
type Failed struct {
	Message string
	Setting string `json:",omitempty"` // the one to blame
	LogEnd  string `json:",omitempty"`
	Folder  string `json:",omitempty"` // the workspace, which stays
}

func failedBy(err error) *Failed {
	failed := &Failed{Message: diag.Sentence(err)}
	if bad, ok := errors.AsType[*stages.SettingError](err); ok {
		failed.Setting = bad.Setting
	}
	return failed
}

// Local computes here whatever is not cached.
type Local struct{}

func (Local) Execute(ctx context.Context, job *Job) (*Outcome, error) {
	if outcome := job.lookupUnlessForced(); outcome != nil {
		return outcome, nil
	}
	return job.Compute(ctx)
}

func (Local) Answer(q Question) (string, error) { return q.Find() }

// Dry computes nothing: it defers whatever is not cached.
type Dry struct{}

func (Dry) Execute(_ context.Context, job *Job) (*Outcome, error) {
	if outcome := job.lookupUnlessForced(); outcome != nil {
		return outcome, nil
	}
	return nil, ErrDeferred
}

func (Dry) Answer(q Question) (string, error) { return q.Find() }
