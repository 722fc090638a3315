package runner

import (
	"context"
	"time"

	"github.com/xp/xp/runner/internal/cache"
	"github.com/xp/xp/runner/internal/diag"
	"github.com/xp/xp/runner/internal/engine"
	"github.com/xp/xp/runner/internal/results"
	"github.com/xp/xp/stages"
)

// Outcome is what a run came to.
type Outcome struct {
	// Results are those of this run. They list files only if the version was Written.
	Results
	Written  bool // false if Folder held these results already, or Options.Only was given
	Failures []Failure
	// Tables has the last few small tables of the summary, by stage.
	Tables  stages.Labelled[*stages.Table]
	Seconds float64

	Ran, Cached, Failed int // distinct stage keys

	// ReadPaths returns the absolute paths of all that the run's commands read outside their folders.
	ReadPaths func() []string
}

// Failure is something that went wrong in the same way at one or more points.
type Failure struct {
	Message string   // such as "fit: the command failed with exit status 3"
	Count   int      // of the points; 0 without a sweep, and in the summary
	Points  []string // the labels of the first of them
	// LogEnd is the last that the command printed at the first point, and Folder is where that one's files are kept.
	LogEnd, Folder string

	placed *diag.Error
}

// String returns the message with its place in the spec.
func (f Failure) String() string { return f.placed.Error() }

// Interrupted is the error of a run whose context ended while commands were running.
type Interrupted struct {
	Workspaces []LeftWorkspace
}

// LeftWorkspace holds a command's folder, log and checkpoint.
type LeftWorkspace struct {
	Stage, Point, Path string
}

func (*Interrupted) Error() string { return "interrupted" }
func (*Interrupted) Unwrap() error { return context.Canceled }

// Run executes the experiment, and writes a version unless the latest one holds the same results.
// A failed stage or expectation is not an error: it is in the outcome and in the version.
func (x *Experiment) Run(ctx context.Context) (*Outcome, error) {
	if err := x.reload(); err != nil {
		return nil, err
	}
	return x.run(ctx, nil)
}

// run does the work of Run. If use is not nil, it is called while the stages' values can still be loaded.
func (x *Experiment) run(ctx context.Context, use func(*engine.Engine, *Outcome) error) (*Outcome, error) {
	start := time.Now()
	if err := x.checkOwner(); err != nil {
		return nil, err
	}
	c, err := cache.Open(x.options.Cache)
	if err != nil {
		return nil, err
	}
	defer c.Close() // what it cannot remove, gc will
	b, err := x.backend(ctx, c)
	if err != nil {
		return nil, err
	}
	if x.options.Watch != nil {
		stopWatching := x.options.Watch(b.Progress)
		defer stopWatching()
	}
	e := b.Values()
	writer := x.newVersionWriter(e, c)
	defer writer.wait()

	var outcome *Outcome
	// Saving or using a value may find it damaged. The back end then runs just what rests on that value.
	err = e.Repairing(func() error {
		m, err := b.Run(ctx)
		if err != nil {
			return err
		}
		m.Created = start.UTC().Truncate(time.Second)
		m.Seconds = time.Since(start).Round(time.Millisecond).Seconds()
		outcome = outcomeOf(e, m)
		if outcome.Tables, err = smallTables(e, m.Summary); err != nil {
			return err
		}
		if len(x.options.Only) == 0 {
			outcome.Folder, outcome.Written, err = writer.write(ctx, m)
			if err == nil && !results.Version(outcome.Folder).IsScratch() {
				e.NoteVersion()
			}
		}
		if err == nil && use != nil {
			err = use(e, outcome)
		}
		return err
	})
	err = b.Close(ctx, err)
	if err != nil {
		return nil, withLeftWorkspaces(ctx, e, err)
	}
	outcome.Seconds = time.Since(start).Seconds()
	return outcome, nil
}

func outcomeOf(e *engine.Engine, m *results.Manifest) *Outcome {
	overview := e.Overview()
	outcome := &Outcome{
		Results:   resultsOf(m, overview),
		Ran:       overview.Ran,
		Cached:    overview.Cached,
		Failed:    overview.Failed,
		Failures:  failuresOf(e.Failures()),
		ReadPaths: e.ReadPaths,
	}
	if note := e.ShortSearch(); note != "" {
		outcome.Notes = append(outcome.Notes, note)
		outcome.PointCount = overview.Points // the manifest counts up to the last, and some before that are missing
	}
	return outcome
}

func failuresOf(found []engine.Failure) (failures []Failure) {
	for _, failure := range found {
		failures = append(failures, Failure{
			Message: failure.Sentence(),
			Count:   failure.Count,
			Points:  failure.Points,
			LogEnd:  failure.LogEnd,
			Folder:  failure.Folder,
			placed:  failure.Error,
		})
	}
	return failures
}

func withLeftWorkspaces(ctx context.Context, e *engine.Engine, err error) error {
	if ctx.Err() == nil || len(e.LeftWorkspaces()) == 0 {
		return err
	}
	interrupted := new(Interrupted)
	for _, left := range e.LeftWorkspaces() {
		interrupted.Workspaces = append(interrupted.Workspaces, LeftWorkspace(left))
	}
	return interrupted
}
