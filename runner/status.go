package runner

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/xp/xp/runner/internal/cache"
	"github.com/xp/xp/runner/internal/live"
	"github.com/xp/xp/runner/internal/machine"
	"github.com/xp/xp/runner/internal/results"
	"github.com/xp/xp/runner/internal/slurm"
	"github.com/xp/xp/stages"
)

// Running is a run that has not written its version yet.
type Running struct {
	Name      string
	Spec      string // the spec's file, absolute
	Overrides []string
	Started   time.Time
	On        Backend
	Host      string // of a local run
	PID       int    // likewise

	// Idle means that its jobs on Slurm have ended, and that no xp is waiting to collect them.
	Idle bool

	Progress Progress
	Swept    []string
	Finished []Point // with their parameters and metrics, in the sweep's order

	logs []live.Log
}

// Stopped is a command that failed or was interrupted, and whose folder is kept.
type Stopped struct {
	LeftWorkspace
	Spec          string // the spec's file, absolute
	When          time.Time
	HasCheckpoint bool
}

// Survey is what is going on in a cache.
type Survey struct {
	Running []*Running // the oldest first
	Stopped []Stopped  // the latest first
}

// TakeSurvey finds the runs of a spec's file, or of all specs if that is "", on this machine and on Slurm.
// Of the options it needs Stages and Cache.
func TakeSurvey(ctx context.Context, specFile string, options Options) (*Survey, error) {
	c, err := cache.Open(options.Cache)
	if err != nil {
		return nil, err
	}
	defer c.Close()
	survey := new(Survey)
	if survey.Running, err = runsOf(ctx, specFile, c, options.Stages); err != nil {
		return nil, err
	}
	for _, w := range c.Workspaces() {
		if isSpec(specFile, w.Spec) && !w.InUse() {
			left := LeftWorkspace{Stage: w.Stage, Point: w.Point, Path: w.Dir}
			survey.Stopped = append(survey.Stopped, Stopped{left, w.Spec, w.Used, w.HasCheckpoint()})
		}
	}
	return survey, nil
}

// isSpec reports whether source is the wanted spec's file. If none is wanted, any is.
func isSpec(wanted, source string) bool {
	return source != "" && (wanted == "" || machine.SameFile(wanted, source))
}

func runsOf(ctx context.Context, specFile string, c *cache.Cache, kinds []*stages.Kind) (all []*Running, err error) {
	for _, run := range live.Posted(c) {
		if isSpec(specFile, run.Source) {
			all = append(all, runningOf(run, Local))
		}
	}
	for _, folder := range c.Submissions() {
		run, err := submittedRun(ctx, slurm.Folder(folder), specFile, c, kinds)
		if err != nil {
			return nil, err
		}
		if run != nil {
			all = append(all, run)
		}
	}
	slices.SortFunc(all, func(a, b *Running) int { return a.Started.Compare(b.Started) })
	return all, nil
}

// submittedRun returns the run that a submission to Slurm stands for. It is nil if that is another spec's, or has
// no jobs.
func submittedRun(
	ctx context.Context, folder slurm.Folder, specFile string, c *cache.Cache, kinds []*stages.Kind,
) (*Running, error) {
	frozen := folder.Frozen()
	header, err := frozen.Header()
	if frozen == "" || err != nil || !isSpec(specFile, header.Source) {
		return nil, nil
	}
	x, err := Load(frozen.Path(results.SpecFile), Options{Stages: kinds, Cache: c.Dir})
	if err != nil {
		return nil, err
	}
	var finished live.Collector
	options := x.engineOptions(nil)
	options.Listener = finished.Listener()
	status, err := slurm.Peek(ctx, folder, x.plan, c, options)
	if errors.Is(err, slurm.ErrNotSubmitted) {
		return nil, nil
	}
	state := live.State{
		Name:      x.Name(),
		Source:    x.source,
		Overrides: header.Overrides,
		Swept:     x.plan.Swept,
		Started:   header.Created,
		Progress:  status.Progress,
	}
	running := runningOf(finished.Run(state), Slurm)
	running.Idle = status.Idle
	return running, err
}

func runningOf(run *live.Run, on Backend) *Running {
	running := &Running{
		Name:      run.Name,
		Spec:      run.Source,
		Overrides: run.Overrides,
		Started:   run.Started,
		On:        on,
		Host:      run.Host,
		PID:       run.PID,
		Progress:  run.Progress,
		Swept:     run.Swept,
		logs:      run.Logs,
	}
	for _, point := range run.Points {
		running.Finished = append(running.Finished, Point{
			Index:   point.Index,
			Label:   point.Label,
			Status:  Status(point.Status),
			Params:  stages.Labelled[any](point.Params),
			Metrics: stages.Labelled[any](point.Metrics),
		})
	}
	running.Progress.PointsDone = len(running.Finished)
	return running
}

// SpecFile returns the file that a user means by a spec's file, or by the name of its results in a folder.
func SpecFile(folder, given string) (string, error) {
	if info, err := os.Stat(given); err == nil && !info.IsDir() {
		return filepath.Abs(given)
	}
	version, err := FindVersion(cmp.Or(folder, DefaultResults), given)
	if err != nil {
		return "", err
	}
	header, err := results.Version(version.Folder).Header()
	if err != nil {
		return "", err
	}
	return filepath.Abs(results.Version(version.Folder).Path(header.Source))
}
