package reads

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/xp/xp/stages/driver"
)

// Outcome is what a command read.
type Outcome struct {
	Set      *Set     // if no program began, that of the journal, or nil
	Notes    []string // for the user
	Unstable []Change // the reads that changed while it ran; with any, the set never holds
}

// Finish ends the recording. Call it once, whether or not the command succeeded.
// The error is about the journal alone, and the outcome is good in spite of it.
func (r *Recorder) Finish() (Outcome, error) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.method == "" {
		earlier, _ := readJournal(r.journal.path) // nil if there is none
		return Outcome{Set: earlier}, nil
	}
	if r.upkeep.timer != nil {
		r.upkeep.timer.Stop()
	}
	for _, probe := range r.probes {
		r.note(probe)
	}
	r.python.stop()

	r.overlookTouches()
	after := r.checker.newSurvey()
	reads := r.questions(r.changedItself)
	r.acceptOwnEntries(after)
	was := r.before.answer(reads, nil)
	now := after.answer(reads, nil)
	var outcome Outcome
	var kept []read
	for i, read := range reads {
		read.state = now[i]
		if r.method == inferred && read.kind == kindTree && was[i] == stateMissing && now[i] != stateMissing {
			continue // a path that it names and that has appeared is its output
		}
		if was[i] != now[i] || now[i] == stateUnstable {
			read.state = stateUnstable
		}
		kept = append(kept, read)
	}
	outcome.Set = r.checker.setOf(r.method, kept)
	for _, read := range outcome.Set.reads {
		if read.state == stateUnstable {
			outcome.Unstable = append(outcome.Unstable, describe(read, stateUnstable))
		}
	}
	outcome.Notes = r.notes(outcome.Unstable)
	if r.method == inferred || len(outcome.Unstable) > 0 || r.wroteOutside() {
		r.checker.forget()
	}
	r.journal.final = outcome.Set
	if r.journal.file == nil {
		return outcome, r.journal.err
	}
	return outcome, r.journal.save(r.journal.final)
}

// overlookTouches keeps a file among the reads if the command opened it to append, and appended nothing, as touch does.
func (r *Recorder) overlookTouches() {
	for path, used := range r.uses {
		if !used.readOldContent || !used.mayHaveWritten || used.replaced || used.openedReadWrite {
			continue
		}
		was := r.before.stamps[path]
		now := stampOf(path, false)
		if was.form == formFile && now.inode == was.inode && now.size == was.size {
			r.before.stamps[path] = now
		}
	}
}

// changedItself reports whether a path that the command tried to write is its output. The try may have failed,
// and a database that is opened for writing may only be read.
func (r *Recorder) changedItself(used *use) bool {
	was := r.before.stamps[used.path]
	now := stampOf(used.path, false)
	if was.form == formFolder {
		return now.form != formFolder || now.inode != was.inode
	}
	return was.form == formMissing || !was.sameVersion(now)
}

// inReplacedFolder reports whether a path came or went with a folder that the command moved.
func (r *Recorder) inReplacedFolder(path string, outputs map[string]bool) bool {
	for len(outputs) > 0 && !isTop(path) {
		path = filepath.Dir(path)
		if outputs[path] && r.uses[path].replaced {
			return true
		}
	}
	return false
}

// acceptOwnEntries lets the folders that the command listed have the entries that it went on to make or remove.
func (r *Recorder) acceptOwnEntries(after *survey) {
	for folder, had := range r.before.listings {
		has := after.listing(folder)
		if slices.Equal(had, has) {
			continue
		}
		isOwn := func(name string) bool {
			used := r.uses[child(folder, name)]
			return used != nil && used.mayHaveWritten
		}
		names := slices.DeleteFunc(slices.Clone(had), isOwn)
		for _, name := range has {
			if isOwn(name) {
				names = append(names, name)
			}
		}
		slices.Sort(names)
		r.before.listings[folder] = names
	}
}

func (r *Recorder) wroteOutside() bool {
	for _, used := range r.uses {
		if used.mayHaveWritten {
			return true
		}
	}
	return false
}

func (r *Recorder) notes(unstable []Change) []string {
	var notes, rewritten []string
	for path, used := range r.uses {
		was := r.before.stamps[path]
		if used.readOldContent && used.mayHaveWritten && was.form == formFile && was.size > 0 && r.changedItself(used) {
			portable, _ := r.checker.roots.portable(path)
			rewritten = append(rewritten, display(portable))
		}
	}
	if len(rewritten) > 0 {
		slices.Sort(rewritten)
		const note = "the command read and then changed %s, so a change there will not run it again"
		notes = append(notes, fmt.Sprintf(note, driver.SomeOf(rewritten)))
	}
	if r.method == inferred && len(unstable) > 0 {
		const note = "xp cannot see who changed %s; if the command writes there, list it under ignore"
		notes = append(notes, fmt.Sprintf(note, unstable[0].Path))
	}
	return notes
}
