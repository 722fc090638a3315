package engine

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"

	"github.com/xp/xp/runner/internal/cache"
	"github.com/xp/xp/runner/internal/digest"
	"github.com/xp/xp/runner/internal/eval"
	"github.com/xp/xp/runner/internal/logs"
	"github.com/xp/xp/runner/internal/machine"
	"github.com/xp/xp/runner/internal/reads"
	"github.com/xp/xp/runner/internal/results"
	"github.com/xp/xp/runner/internal/store"
	"github.com/xp/xp/stages/driver"
)

// workspace is a command's place in the cache, during one attempt.
type workspace struct {
	*cache.Workspace
	lent     driver.Workspace // what the stage sees of it
	store    *store.Store
	log      *logs.Log
	recorder *reads.Recorder
	visit    bool
	stays    bool
	observed bool // all of the command's processes were seen
}

// openWorkspace claims the recipe's workspace. What earlier tries left there is handed on only if all that they read
// is still the same, so changed code never finds an old checkpoint by itself.
func (a *attempt) openWorkspace(running *tracked) (*workspace, error) {
	j := a.job
	e := j.step.engine()
	recipe := j.Computation().Recipe
	if a.shell != nil {
		recipe = digest.Sum([]byte(rand.Text())) // a visit must not disturb the real one
	}
	if !e.ranCommand.Swap(true) {
		machine.MakeRoomToWait(e.options.Threads)
	}
	purpose := j.purpose()
	hadCheckpoint := e.leftCheckpoints()[purpose] // asked before any workspace is claimed
	claimed, err := e.cache.ClaimWorkspace(recipe, purpose, j.step.set.shown.Params.AsText())
	if err != nil {
		return nil, err
	}
	if err := j.chooseStart(claimed); err != nil {
		claimed.Keep()
		return nil, err
	}
	if hadCheckpoint && a.shell == nil && !j.Forced && !claimed.Succeeded && !claimed.HasCheckpoint() {
		j.noteUnusedCheckpoint()
	}
	w := &workspace{Workspace: claimed, store: e.cache.Store, visit: a.shell != nil}
	w.log = logs.New(w.Log(), j.printer())
	w.recorder = e.finder.checker().Record(w.Journal())
	w.lent = driver.Workspace{
		Folder:     w.Folder(),
		Inputs:     w.Inputs(),
		Checkpoint: w.Checkpoint(),
		Temp:       w.Temp(),
		Log:        w.log,
		Observer:   w.recorder,
		Secrets:    e.plan.SecretNames(),
		Succeeded:  w.Succeeded,
		Shell:      a.shell,
		MarkSucceeded: func() error {
			w.Succeeded = true // it is saved if the workspace is kept
			return nil
		},
	}
	e.tracker.setLog(running, w.Log(), w.log)
	return w, nil
}

// chooseStart decides what the try starts from, and prepares the workspace.
func (j *Job) chooseStart(w *cache.Workspace) error {
	e := j.step.engine()
	if !w.New {
		usable := !j.Forced && (w.Succeeded || w.HasCheckpoint()) &&
			len(e.finder.checker().JournalChanges(w.Journal(), j.launcher())) == 0
		if !usable {
			if err := w.StartAfresh(); err != nil {
				return err
			}
		}
	}
	if results.Selects(e.options.Resume, j.Name()) && !w.HasCheckpoint() && !w.Succeeded {
		resumed, err := w.Resume()
		if err != nil {
			return err
		}
		if note := e.options.Listener.Note; note != nil && !resumed {
			const text = "%s has no checkpoint for these parameters and inputs, so it starts from the beginning"
			note(fmt.Sprintf(text, j.step.set.pathOf(j.step.stage())))
		}
	}
	return w.Prepare()
}

func (j *Job) noteUnusedCheckpoint() {
	e := j.step.engine()
	if note := e.options.Listener.Note; note != nil && e.tracker.firstNoteAbout("checkpoint of "+j.Name()) {
		const text = "%s starts from the beginning, since its code or what it reads has changed after its checkpoint " +
			"was written. To go on from there all the same, press Ctrl-C now and run with --resume %[1]s"
		note(fmt.Sprintf(text, j.Name()))
	}
}

func (j *Job) purpose() cache.Purpose {
	s := j.step
	var data digest.Key
	for _, param := range s.computation.Params {
		data.Add(param.Label, eval.Canonical(param.Value))
	}
	for _, input := range s.computation.DataInputs() {
		data.AddHash(input.Label, input.Value)
	}
	return cache.Purpose{Spec: s.engine().options.Source, Stage: j.Name(), Point: j.Label(), Data: data.Sum()}
}

// printer returns what passes a command's lines on to the listener, or nil.
func (j *Job) printer() func(line string) {
	printed := j.step.engine().options.Listener.Printed
	if printed == nil {
		return nil
	}
	point := j.Label()
	return func(line string) { printed(j.Name(), point, line) }
}

// close stores the command's log and reads in its outcome. doubts names the reads that changed while it ran.
func (w *workspace) close(outcome *Outcome) (doubts []string, err error) {
	logErr := w.log.Close()
	read, err := w.recorder.Finish()
	if err = cmp.Or(logErr, err); err != nil {
		return nil, store.WriteError(w.Dir, err)
	}
	outcome.Notes = append(outcome.Notes, read.Notes...)
	outcome.Resumed = w.Resumed
	w.observed = read.Set != nil && read.Set.Observed()
	for _, change := range read.Unstable {
		doubts = append(doubts, change.Path+" changed during the run")
	}
	if w.lent.Succeeded { // the command ran in an earlier attempt
		outcome.Seconds = w.Seconds
	}
	w.Seconds = outcome.Seconds
	if w.log.Written() || w.lent.Succeeded {
		outcome.Log, err = w.store.PutCopy(w.Log())
		if errors.Is(err, fs.ErrNotExist) {
			err = nil
		}
	}
	if err == nil && read.Set != nil {
		outcome.Reads, err = w.store.PutBytes(read.Set.Encode())
	}
	return doubts, err
}

// briefCommand is the number of seconds below which it pays to use a command's folders again.
const briefCommand = 1

// leave removes the workspace after a success, and otherwise keeps it. trusted is whether all that the command read
// stayed as it was, without which the next try must not build on this one.
func (w *workspace) leave(outcome *Outcome, interrupted, trusted bool) {
	succeeded := outcome.Failure == nil && !interrupted
	// A process that xp did not see may still be in the folders, and so may a user who went to look at a slow command.
	if succeeded && w.observed && outcome.Seconds < briefCommand {
		w.Recycle()
		return
	}
	if succeeded || w.visit {
		w.Remove()
		return
	}
	if !trusted || w.recorder.SaveJournal() != nil {
		_ = w.StartAfresh() // if that fails, the journal is gone all the same
	}
	w.stays = w.Keep()
	if failed := outcome.Failure; failed != nil {
		failed.LogEnd = w.log.Ending()
		if w.stays {
			failed.Folder = w.Dir
		}
		if w.Succeeded {
			failed.Message += "; the command itself succeeded, and runs again only with --force"
		}
	}
}
