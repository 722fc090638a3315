package cli

import (
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"github.com/xp/xp/runner"
)

// showProgress draws a bar on a terminal, and elsewhere writes a line now and then. A quick run shows nothing.
func (a *app) showProgress(progress func() runner.Progress) (stop func()) {
	var display interface {
		update(runner.Progress) (next time.Duration)
		clear()
	} = &plainLines{out: a.stderr, start: time.Now()}
	wait := 2 * time.Second
	if file, ok := a.stderr.(*os.File); ok && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb" {
		display, wait = &bar{out: file}, 150*time.Millisecond
	}
	stopped, done := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(done)
		defer display.clear()
		for {
			select {
			case <-stopped:
				return
			case <-time.After(wait):
				wait = display.update(progress())
			}
		}
	}()
	return func() {
		close(stopped)
		<-done
	}
}

// inSweep reports whether points are the better measure of progress than the oldest stage's own steps.
func inSweep(p runner.Progress) bool { return p.Points > 1 && p.PointsDone < p.Points }

// running names the stages that are at work.
func running(p runner.Progress) string {
	var names []string
	for _, activity := range p.Running {
		name := activity.Stage
		if activity.Total > 0 && time.Since(activity.Started) > time.Second && (inSweep(p) || len(p.Running) > 1) {
			name += fmt.Sprintf(" %d%%", 100*activity.Done/activity.Total)
		}
		if len(names) < 3 && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return strings.Join(names, ", ")
}

// plainLines writes less often the longer a run takes.
type plainLines struct {
	out   io.Writer
	start time.Time
}

func (l *plainLines) update(p runner.Progress) time.Duration {
	elapsed, line := time.Since(l.start), running(p)
	if inSweep(p) {
		line = strings.TrimSuffix(fmt.Sprintf("%d of %d points; %s", p.PointsDone, p.Points, line), "; ")
	} else if len(p.Running) == 1 && p.Running[0].Total > 0 {
		line += fmt.Sprintf(" %d%%", 100*p.Running[0].Done/p.Running[0].Total)
	}
	if line != "" {
		fmt.Fprintf(l.out, "[%v] %s\n", elapsed.Round(time.Second), line)
	}
	return min(elapsed, 10*time.Minute)
}

func (*plainLines) clear() {}

// bar shows the points of a sweep, or else the stage that has run longest.
type bar struct {
	out      *os.File
	current  *progressbar.ProgressBar
	measures measure
	since    time.Time // when the bar appeared,
	first    int64     // and how much was done by then, which may have come from the cache
}

// measure tells one bar's subject from the next, since each needs its own estimate of the time left.
type measure struct {
	started time.Time
	total   int64
}

func (b *bar) update(p runner.Progress) time.Duration {
	const often = 100 * time.Millisecond
	measures, done := measure{total: int64(p.Points)}, int64(p.PointsDone)
	if !inSweep(p) {
		if len(p.Running) == 0 {
			return often
		}
		oldest := p.Running[0]
		if measures, done = (measure{oldest.Started, oldest.Total}), oldest.Done; done >= oldest.Total {
			measures.total, done = -1, 0 // a spinner
		}
	}
	if b.current == nil || measures != b.measures {
		b.clear()
		b.measures, b.since, b.first = measures, time.Now(), done
		b.current = progressbar.NewOptions64(measures.total,
			progressbar.OptionSetWriter(b.out), progressbar.OptionSetWidth(20), progressbar.OptionUseANSICodes(true),
			progressbar.OptionSetSpinnerChangeInterval(0), progressbar.OptionSpinnerType(14), progressbar.OptionShowDescriptionAtLineEnd(),
			progressbar.OptionSetPredictTime(false), progressbar.OptionSetElapsedTime(false))
	}
	var facts []string
	if inSweep(p) {
		facts = append(facts, fmt.Sprintf("%d of %d points", done, p.Points))
	}
	if spent := time.Since(b.since); done > b.first && spent > time.Second {
		left := time.Duration(float64(spent) * float64(measures.total-done) / float64(done-b.first))
		facts = append(facts, fmt.Sprint(max(left.Round(time.Second), time.Second), " left"))
	} else if spent > time.Second {
		facts = append(facts, fmt.Sprint(spent.Round(time.Second), " so far"))
	}
	b.current.Describe(fmt.Sprintf("%.48s", strings.TrimPrefix(strings.Join(facts, ", ")+"  ", "  ")+running(p)))
	_ = b.current.Set64(done) // it fails only past the maximum
	return often
}

func (b *bar) clear() {
	if b.current != nil {
		fmt.Fprint(b.out, "\r\x1b[2K")
	}
}
