package engine

import (
	"errors"
	"iter"
	"slices"
	"sync"

	"github.com/xp/xp/runner/internal/diag"
	"github.com/xp/xp/runner/internal/results"
)

// Failure is something that went wrong in the same way at one or more points.
type Failure struct {
	*diag.Error
	Points []string // the labels of the first of them, in the sweep's order
	Count  int      // of points; 0 if there is no sweep, or it was in the summary

	// These are of the first point.
	LogEnd string // the last lines that the command printed
	Folder string // where its workspace is kept
}

// causes numbers the distinct errors of a run, so that a record need not hold an error's place in the spec.
type causes struct {
	mu       sync.Mutex
	all      []*diag.Error
	numberOf map[diag.Error]int
}

func newCauses() *causes { return &causes{numberOf: map[diag.Error]int{}} }

// failure returns the record of an error. what names the stage or metric that failed, and place is where the spec
// has that. An error that has a place of its own keeps it.
func (c *causes) failure(what string, place diag.Place, err error) results.Failure {
	cause := diag.Error{Place: place, Message: what + ": " + err.Error()}
	if placed, ok := errors.AsType[*diag.Error](err); ok {
		cause = diag.Error{Place: placed.Place, Message: what + ": " + placed.Message, Hint: placed.Hint}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	number, known := c.numberOf[cause]
	if !known {
		number = len(c.all)
		c.all = append(c.all, &cause)
		c.numberOf[cause] = number
	}
	return results.Failure{What: what, Message: diag.Sentence(err), Cause: number}
}

// Failures returns what went wrong in the last Run, each cause once, in the order of the points.
func (e *Engine) Failures() []Failure {
	if !e.overview.AnyFailures {
		return nil
	}
	return e.failuresAt(e.manifest.AllPoints())
}

// FailuresAt is Failures for the record that RunPoint returned.
func (e *Engine) FailuresAt(point *results.Point) []Failure {
	return e.failuresAt(slices.Values([]*results.Point{point}))
}

func (e *Engine) failuresAt(points iter.Seq[*results.Point]) (failures []Failure) {
	const listed = 1000
	position := map[int]int{}
	for point := range points {
		for _, record := range slices.Concat(point.Failures, point.Unmet) {
			if _, known := position[record.Cause]; !known {
				position[record.Cause] = len(failures)
				cause := e.causes.all[record.Cause]
				failures = append(failures, Failure{Error: cause, LogEnd: record.LogEnd, Folder: record.Folder})
			}
			failure := &failures[position[record.Cause]]
			label := results.LabelAt(point.Label, record.What)
			if label == "" {
				continue
			}
			failure.Count++
			if len(failure.Points) < listed {
				failure.Points = append(failure.Points, label)
			}
		}
	}
	return failures
}
