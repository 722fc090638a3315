package slurm

import (
	"cmp"
	"fmt"
	"os"
	"strings"

	"github.com/xp/xp/runner/internal/digest"
	"github.com/xp/xp/runner/internal/engine"
	"github.com/xp/xp/runner/internal/store"
)

// report is what a task says of an item that it has finished.
type report struct {
	Item  string
	Steps []stepReport
	// Retracted takes back the report of a failure.
	Retracted bool `json:",omitempty"`
	// Postponed means that the task had no time left for the item, or for those after it.
	Postponed bool `json:",omitempty"`
}

// stepReport is what became of one step on a node. A result itself travels through the cache.
type stepReport struct {
	engine.StepID
	Key      digest.Hash `json:",omitzero"` // zero if it failed before it had one
	Computed bool        `json:",omitempty"`
	Forced   bool        `json:",omitempty"`
	// Reads names the set that the node has found to hold.
	Reads digest.Hash `json:",omitzero"`
	// Outcome is given for what the cache does not keep: a failure, or a result that is unstable.
	Outcome *engine.Outcome `json:",omitempty"`
}

func (s stepReport) failed() bool { return s.Outcome != nil && s.Outcome.Failure != nil }

// ledger is what the arrays that have ended did. The login node and the tasks read it alike.
type ledger struct {
	byKey   map[digest.Hash]*stepReport // the latest of each
	history map[engine.StepID]*history
	// givenUp holds the failures of the keys whose tasks have had all their tries.
	givenUp map[digest.Hash]*engine.Outcome
}

// history is what has happened to the tasks that had one step.
type history struct {
	failure     *engine.Outcome // from before it had a key
	interrupted int             // times that a task ended while it was working on the step's item
	finished    int             // times that a task finished it, which matters only if its result is still missing
	lastTask    endedTask
}

// endedTask describes a task for the message about a step that it did not deliver.
type endedTask struct {
	name, state string
	log         string // the file's path
	retries     int    // how many more tries its steps may have
}

// readLedger reads the arrays that have ended. states, which may be nil, says how their tasks did.
func (f Folder) readLedger(arrays []array, states queue) *ledger {
	l := &ledger{
		byKey:   map[digest.Hash]*stepReport{},
		history: map[engine.StepID]*history{},
		givenUp: map[digest.Hash]*engine.Outcome{},
	}
	for number, a := range arrays {
		for task, items := range a.Tasks {
			reports, began := f.reports(number, task)
			if a.Job == "" && !began { // sbatch never answered
				continue
			}
			name := taskName(a.Job, task)
			ended := endedTask{name: name, state: states[name].state, log: f.logPath(number, task), retries: a.Retries}
			l.addTask(ended, items, reports, began)
			for _, r := range reports {
				l.addSteps(r.Steps)
			}
		}
	}
	if len(arrays) > 0 {
		_ = readJSON(f.path(givenUpFile), &l.givenUp) // there is none until something is given up
	}
	return l
}

// addTask counts a task's end against the item that it was working on, or against all if it never began on one.
func (l *ledger) addTask(task endedTask, items []*item, reports map[string]report, began bool) {
	blamed := false
	for _, i := range items {
		r, finished := reports[i.id()]
		if r.Postponed {
			return
		}
		if !finished && blamed && began {
			continue
		}
		blamed = blamed || !finished
		for _, stage := range i.Stages {
			h := l.historyOf(engine.StepID{Point: i.Point, Stage: stage})
			h.lastTask = task
			if !finished {
				h.interrupted++
			} else if stage == i.Ready {
				h.finished++
			}
		}
	}
}

func (l *ledger) addSteps(steps []stepReport) {
	for _, step := range steps {
		if step.Key.IsZero() {
			l.historyOf(step.StepID).failure = step.Outcome
			continue
		}
		if earlier := l.byKey[step.Key]; earlier != nil {
			step.Computed = step.Computed || earlier.Computed
			step.Forced = step.Forced || earlier.Forced
		}
		l.byKey[step.Key] = &step
	}
}

func (l *ledger) historyOf(id engine.StepID) *history {
	if l.history[id] == nil {
		l.history[id] = new(history)
	}
	return l.history[id]
}

// uncached returns the outcome that a task has reported for a job, if that is not in the cache.
func (l *ledger) uncached(job *engine.Job) *engine.Outcome {
	outcome := l.givenUp[job.Key]
	if step := l.byKey[job.Key]; outcome == nil && step != nil && job.Ready && !job.Damaged {
		outcome = step.Outcome
	}
	if outcome == nil {
		return nil
	}
	own := *outcome // the engine changes what it is given
	return &own
}

// finalFailure returns the failure of a step that is not to be sent again, or nil.
func (l *ledger) finalFailure(id engine.StepID, s *store.Store) *engine.Outcome {
	h := l.history[id]
	switch {
	case h == nil:
		return nil
	case h.failure != nil:
		return h.failure
	case h.interrupted > h.lastTask.retries:
		const message = "its Slurm task ended before it did, %d times; the last was %s (%s)"
		state := cmp.Or(h.lastTask.state, "no longer listed")
		return h.lastTask.failWithLog(fmt.Sprintf(message, h.interrupted, h.lastTask.name, state), s)
	case h.finished > h.lastTask.retries+1:
		const message = "its Slurm task ran %d times, but its result is not in the cache as this machine sees it; " +
			"the last was %s"
		return h.lastTask.failWithLog(fmt.Sprintf(message, h.finished, h.lastTask.name), s)
	}
	return nil
}

func (t endedTask) failWithLog(message string, s *store.Store) *engine.Outcome {
	outcome := &engine.Outcome{Failure: &engine.Failed{Message: message}}
	text, err := os.ReadFile(t.log)
	if err != nil {
		outcome.Failure.Message += ", which never began"
		return outcome
	}
	const shown = 10
	lines := strings.Split(strings.TrimSpace(string(text)), "\n")
	outcome.Failure.LogEnd = strings.Join(lines[max(0, len(lines)-shown):], "\n")
	outcome.Log, _ = s.PutBytes(text) // the failure stands without it
	return outcome
}

// isEmpty reports whether no task has had any work yet.
func (l *ledger) isEmpty() bool { return len(l.history) == 0 }
