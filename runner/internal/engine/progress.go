package engine

import (
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/xp/xp/runner/internal/logs"
	"github.com/xp/xp/runner/progress"
	"github.com/xp/xp/stages"
)

// tracker follows a run for those who watch it.
type tracker struct {
	points, pointsDone atomic.Int64

	mu      sync.Mutex
	running []*tracked
	left    []LeftWorkspace
	told    map[string]bool // the subjects that the user has had a note about
}

// tracked is a stage that is running.
type tracked struct {
	progress.Activity
	work *stages.Work
	log  *logs.Log // guarded by tracker.mu, as is Activity.Log
}

// LeftWorkspace is the workspace of a command that was interrupted.
type LeftWorkspace struct {
	Stage, Point, Path string
}

func (t *tracker) startPoints(count, done int) {
	t.points.Store(int64(count))
	t.pointsDone.Store(int64(done))
}

// start lists a stage as running until stop is called.
func (t *tracker) start(stage, point string, work *stages.Work) *tracked {
	activity := progress.Activity{Stage: stage, Point: point, Started: time.Now()}
	started := &tracked{Activity: activity, work: work}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.running = append(t.running, started)
	return started
}

func (t *tracker) stop(stopped *tracked) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.running = slices.DeleteFunc(t.running, func(other *tracked) bool { return other == stopped })
}

func (t *tracker) setLog(running *tracked, path string, log *logs.Log) {
	t.mu.Lock()
	defer t.mu.Unlock()
	running.Log = path
	running.log = log
}

func (t *tracker) addLeft(folder LeftWorkspace) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.left = append(t.left, folder)
}

// firstNoteAbout reports whether the user has had no note about a subject yet.
func (t *tracker) firstNoteAbout(subject string) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.told == nil {
		t.told = map[string]bool{}
	}
	first := !t.told[subject]
	t.told[subject] = true
	return first
}

// noteOnLoading passes on the first note about each output, since every point of a sweep may have its own.
func (e *Engine) noteOnLoading(output, text string) {
	if note := e.options.Listener.Note; note != nil && e.tracker.firstNoteAbout("reading "+output) {
		note(text)
	}
}

// Progress may be called from any goroutine.
func (e *Engine) Progress() progress.Report {
	t := e.tracker
	report := progress.Report{PointsDone: int(t.pointsDone.Load()), Points: int(t.points.Load())}
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, running := range t.running {
		activity := running.Activity
		activity.Done, activity.Total = running.work.Progress()
		if running.log != nil {
			activity.LastLine = running.log.LastLine()
		}
		report.Running = append(report.Running, activity)
	}
	return report
}

// LeftWorkspaces returns the workspaces of the commands that were running when the run was interrupted.
func (e *Engine) LeftWorkspaces() []LeftWorkspace {
	e.tracker.mu.Lock()
	defer e.tracker.mu.Unlock()
	return slices.Clone(e.tracker.left)
}
