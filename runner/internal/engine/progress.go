package engine

import (
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/xp/xp/runner/internal/diag"
	"github.com/xp/xp/runner/internal/plan"
	"github.com/xp/xp/stages"
)

// Progress is how far a run has come.
type Progress struct {
	PointsDone, Points int
	Running            []Activity // the oldest first
}

// Activity is a stage that is running.
type Activity struct {
	Stage       string
	Started     time.Time
	Done, Total int64 // Total is 0 where the stage does not say
}

// Failure is something that went wrong in the same way at one or more points.
type Failure struct {
	*diag.Error
	Points []string // their labels
}

// tracker follows a run for those who watch it.
type tracker struct {
	points, pointsDone atomic.Int64

	mu       sync.Mutex
	running  []*watched
	failures []*Failure
	byText   map[string]*Failure
}

type watched struct {
	stage   string
	started time.Time
	work    *stages.Work
}

func (t *tracker) start(points int) {
	t.points.Store(int64(points))
	t.pointsDone.Store(0)
	t.mu.Lock()
	defer t.mu.Unlock()
	t.failures, t.byText = nil, map[string]*Failure{}
}

// watch lists a stage as running until the function that it returns is called.
func (t *tracker) watch(stage string, work *stages.Work) (done func()) {
	w := &watched{stage, time.Now(), work}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.running = append(t.running, w)
	return func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		t.running = slices.DeleteFunc(t.running, func(other *watched) bool { return other == w })
	}
}

func (t *tracker) failed(step *plan.Step, point string, err error) {
	t.report(step.PlaceOf(err), step.Stage.Name, point, err)
}

// report notes an error of what, which stands at place unless the error has its own.
func (t *tracker) report(place diag.Place, what, point string, err error) {
	placed, ok := errors.AsType[*diag.Error](err)
	if !ok {
		placed = place.Errorf("%v", err)
	}
	placed = placed.Errorf("%s: %s", what, placed.Message).WithHint("%s", placed.Hint)
	t.mu.Lock()
	defer t.mu.Unlock()
	failure := t.byText[placed.Error()]
	if failure == nil {
		if failure = (&Failure{Error: placed}); t.byText == nil {
			t.byText = map[string]*Failure{}
		}
		t.byText[placed.Error()], t.failures = failure, append(t.failures, failure)
	}
	if point != "" {
		failure.Points = append(failure.Points, point)
	}
}

// Progress may be called from any goroutine while Execute runs.
func (e *Engine) Progress() Progress {
	t := &e.tracker
	progress := Progress{PointsDone: int(t.pointsDone.Load()), Points: int(t.points.Load())}
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, w := range t.running {
		done, total := w.work.Progress()
		progress.Running = append(progress.Running, Activity{w.stage, w.started, done, total})
	}
	return progress
}

// Failures returns what has gone wrong so far, in the order in which it happened.
func (e *Engine) Failures() []Failure {
	e.tracker.mu.Lock()
	defer e.tracker.mu.Unlock()
	failures := make([]Failure, len(e.tracker.failures))
	for i, failure := range e.tracker.failures {
		failures[i] = Failure{failure.Error, slices.Clone(failure.Points)}
	}
	return failures
}
