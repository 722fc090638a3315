package cli

import (
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"github.com/xp/xp/runner"
)

// What steers a terminal.
const (
	eraseBelow = "\r\x1b[J"
	cursorUp   = "\x1b[%dA"
	// Without wrapping, each line takes one row, however wide its characters are.
	wrapOff = "\x1b[?7l"
	wrapOn  = "\x1b[?7h"
)

// screen is the display on a terminal: a line for each command that is running, and below those a bar.
// The bar shows the points of a sweep, or else the stage that has run longest.
type screen struct {
	out  *os.File
	rows int // that it takes now

	bar     *progressbar.ProgressBar
	subject subject
	since   time.Time // when the bar appeared
	first   int64     // how much was done by then, which may have come from the cache
}

// subject is what a bar measures. When it changes, a new bar begins, with its own estimate of the time left.
type subject struct {
	started time.Time // of a stage; zero for the points
	total   int64     // −1 if it is unknown, which makes the bar a spinner
}

func (s *screen) update(p runner.Progress) time.Duration {
	width, height, err := term.GetSize(int(s.out.Fd()))
	if err != nil || width < 2 {
		width, height = 80, 24
	}
	lines := append(commandLines(p.Running, max(1, height/2-2)), s.barLine(p))
	for i, line := range lines {
		lines[i] = cutTo(line, width-1)
	}
	fmt.Fprint(s.out, s.eraser()+wrapOff+strings.Join(lines, "\n")+wrapOn)
	s.rows = len(lines)
	return 100 * time.Millisecond
}

func (s *screen) erase() {
	fmt.Fprint(s.out, s.eraser())
	s.rows = 0
}

func (s *screen) eraser() string {
	switch s.rows {
	case 0:
		return ""
	case 1:
		return eraseBelow
	}
	return fmt.Sprintf(cursorUp, s.rows-1) + eraseBelow
}

// commandLines leaves out commands that have only just begun, or the lines of a quick sweep would flicker.
func commandLines(activities []runner.Activity, most int) []string {
	var rows [][]string
	for _, activity := range activities {
		if activity.Log != "" && time.Since(activity.Started) > time.Second/2 {
			rows = append(rows, activityRow(activity))
		}
	}
	return shortened(tableLines(rows), most)
}

func activityRow(activity runner.Activity) []string {
	elapsed := time.Since(activity.Started).Round(time.Second)
	return []string{stageAt(activity.Stage, activity.Point), elapsed.String(), latestOf(activity)}
}

func (s *screen) barLine(p runner.Progress) string {
	measured, done := measureOf(p)
	if s.bar == nil || measured != s.subject {
		s.bar = newBar(measured.total)
		s.subject = measured
		s.since = time.Now()
		s.first = done
	}
	_ = s.bar.Set64(done) // it fails only past the maximum
	facts := factsOf(p)
	spent := time.Since(s.since)
	if spent > time.Second && done > s.first {
		left := time.Duration(float64(spent) * float64(measured.total-done) / float64(done-s.first))
		facts = append(facts, fmt.Sprint(max(left.Round(time.Second), time.Second), " left"))
	} else if spent > time.Second {
		facts = append(facts, fmt.Sprint(spent.Round(time.Second), " so far"))
	}
	if len(p.Running) > 0 {
		facts = append(facts, runningStages(p.Running))
	}
	return oneLine(s.bar.String()) + " " + strings.Join(facts, "; ")
}

func measureOf(p runner.Progress) (measured subject, done int64) {
	if inSweep(p) {
		return subject{total: int64(p.Points)}, int64(p.PointsDone)
	}
	if len(p.Running) == 0 {
		return subject{total: -1}, 0
	}
	oldest := p.Running[0]
	if oldest.Done >= oldest.Total {
		return subject{oldest.Started, -1}, 0
	}
	return subject{oldest.Started, oldest.Total}, oldest.Done
}

// newBar returns a bar that draws only into its String.
func newBar(total int64) *progressbar.ProgressBar {
	return progressbar.NewOptions64(total,
		progressbar.OptionSetWriter(io.Discard),
		progressbar.OptionSetWidth(20),
		progressbar.OptionSetRenderBlankState(true),
		progressbar.OptionSetSpinnerChangeInterval(0),
		progressbar.OptionSpinnerType(14),
		progressbar.OptionSetPredictTime(false),
		progressbar.OptionSetElapsedTime(false),
	)
}
