package cli

import (
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/term"

	"github.com/xp/xp/runner"
	"github.com/xp/xp/stages"
)

// display shows a run's progress on standard error.
type display interface {
	// update returns how long to wait until the next.
	update(runner.Progress) time.Duration
	// erase takes away what would be in the way of other text.
	erase()
}

// showProgress draws a bar on a terminal, and elsewhere writes a line now and then. A quick run shows nothing.
func (a *app) showProgress(progress func() runner.Progress) (stop func()) {
	var shown display = &plainLines{out: a.stderr, start: time.Now()}
	wait := 2 * time.Second
	if file, ok := a.stderr.(*os.File); ok && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb" {
		shown = &screen{out: file}
		wait = 150 * time.Millisecond
	}
	a.setDisplay(shown)
	stopped := make(chan struct{})
	var updater sync.WaitGroup
	updater.Go(func() {
		for {
			select {
			case <-stopped:
				return
			case <-time.After(wait):
				now := progress()
				a.stderrInUse.Lock()
				wait = shown.update(now)
				a.stderrInUse.Unlock()
			}
		}
	})
	return func() {
		close(stopped)
		updater.Wait()
		a.setDisplay(nil)
	}
}

func (a *app) setDisplay(next display) {
	a.stderrInUse.Lock()
	defer a.stderrInUse.Unlock()
	if a.display != nil {
		a.display.erase()
	}
	a.display = next
}

// printAboveProgress writes a line to standard error while a run goes on. Any goroutine may call it.
func (a *app) printAboveProgress(line string) {
	a.stderrInUse.Lock()
	defer a.stderrInUse.Unlock()
	if a.display != nil {
		a.display.erase()
	}
	fmt.Fprintln(a.stderr, line)
}

// inSweep reports whether points are the better measure of progress than the oldest stage's own steps.
func inSweep(p runner.Progress) bool { return p.Points > 1 && p.PointsDone < p.Points }

// factsOf says how many points are done, and how many tasks wait on a cluster.
func factsOf(p runner.Progress) (facts []string) {
	if inSweep(p) {
		facts = append(facts, fmt.Sprintf("%d of %d points done", p.PointsDone, p.Points))
	}
	if p.Queued > 0 {
		queued := stages.Counted(p.Queued, "task") + " queued"
		if p.QueueReason != "" {
			queued += " (" + oneLine(p.QueueReason) + ")"
		}
		facts = append(facts, queued)
	}
	return facts
}

// runningStages names each stage that is at work once: "running train at 2 points, plot".
func runningStages(activities []runner.Activity) string {
	var names []string
	count := map[string]int{}
	for _, activity := range activities {
		if !slices.Contains(names, activity.Stage) {
			names = append(names, activity.Stage)
		}
		count[activity.Stage]++
	}
	for i, name := range names {
		if count[name] > 1 {
			names[i] = fmt.Sprintf("%s at %d points", name, count[name])
		}
	}
	return "running " + strings.Join(shortened(names, 3), ", ")
}

// latestOf returns the last that a command has printed, or how far another stage has come.
func latestOf(activity runner.Activity) string {
	if activity.Total > 0 {
		return fmt.Sprintf("%d%%", 100*activity.Done/activity.Total)
	}
	return oneLine(activity.LastLine)
}

// plainLines writes less often the longer a run takes.
type plainLines struct {
	out   io.Writer
	start time.Time
}

func (l *plainLines) update(p runner.Progress) time.Duration {
	facts := factsOf(p)
	if len(p.Running) == 1 {
		only := p.Running[0]
		running := "running " + stageAt(only.Stage, only.Point)
		if latest := latestOf(only); latest != "" {
			running += ": " + latest
		}
		facts = append(facts, running)
	} else if len(p.Running) > 1 {
		facts = append(facts, runningStages(p.Running))
	}
	elapsed := time.Since(l.start)
	if facts != nil {
		fmt.Fprintf(l.out, "[%v] %s\n", elapsed.Round(time.Second), strings.Join(facts, "; "))
	}
	return min(elapsed, 10*time.Minute)
}

func (*plainLines) erase() {}
