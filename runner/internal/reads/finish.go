package reads

import (
	"fmt"
	"maps"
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
	if r.journal.settler != nil {
		r.journal.settler.Stop()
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

// questions returns the reads so far, with absolute subjects. Their states are empty, but for the seeds of searches.
func (r *Recorder) questions(isOutput func(*use) bool) []read {
	asked := maps.Clone(r.given)
	r.python.addSearches(asked, r)
	outputs := map[string]bool{}
	for path, used := range r.uses {
		if used.written && isOutput(used) {
			outputs[path] = true
		}
		if used.listings > 0 {
			asked[question{kindFolder, path}] = ""
		}
		if used.kind != "" {
			asked[question{used.kind, path}] = ""
		}
		// A file that was moved away and back may have been read under its other name.
		if used.replaced && !outputs[path] && r.before.stamps[path].form == formFile {
			asked[question{kindFile, path}] = ""
		}
	}

	sought := importsOf(readsOf(asked))
	maps.DeleteFunc(asked, func(q question, _ string) bool {
		if !q.kind.hasPath() || q.kind.isPattern() {
			return false
		}
		return outputs[q.subject] || r.inReplacedFolder(q.subject, outputs) ||
			r.checker.isIdleMetadata(q.subject, sought)
	})
	r.addDatabaseLogs(asked)
	r.dropImplied(asked, outputs)
	return readsOf(asked)
}

// dropImplied drops the look-ups that other reads answer. A folder on the way to something else is one,
// and may well be another on another machine.
func (r *Recorder) dropImplied(asked map[question]string, outputs map[string]bool) {
	passed := map[string]bool{}
	for _, path := range slices.Concat(r.excluded.own, r.checker.landmarks, slices.Collect(maps.Keys(outputs))) {
		markAbove(path, passed)
	}
	for q := range asked {
		switch q.kind {
		case kindProgram, kindFile, kindSize, kindLink:
			markAbove(filepath.Dir(q.subject), passed)
		case kindFolder, kindModules, kindPackage:
			markAbove(q.subject, passed)
		}
	}
	maps.DeleteFunc(asked, func(q question, _ string) bool {
		if q.kind != kindExists {
			return false
		}
		_, inPackage := asked[question{kindPackage, filepath.Dir(q.subject)}]
		return passed[q.subject] || inPackage && moduleName(filepath.Base(q.subject)) == "__init__"
	})
}

func readsOf(asked map[question]string) []read {
	reads := make([]read, 0, len(asked))
	for q, seed := range asked {
		reads = append(reads, read{q.kind, q.subject, seed})
	}
	slices.SortFunc(reads, compareReads)
	return reads
}

// markAbove marks a path and the folders above it.
func markAbove(path string, marked map[string]bool) {
	marked[path] = true
	for path = filepath.Dir(path); !marked[path]; path = filepath.Dir(path) {
		marked[path] = true
	}
}

// overlookTouches keeps a file among the reads if the command opened it to append, and appended nothing, as touch does.
func (r *Recorder) overlookTouches() {
	for path, used := range r.uses {
		if !used.opened || !used.written || used.replaced || used.updated {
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
			return used != nil && used.written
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
		if used.written {
			return true
		}
	}
	return false
}

func (r *Recorder) notes(unstable []Change) []string {
	var notes, rewritten []string
	for path, used := range r.uses {
		was := r.before.stamps[path]
		if used.opened && used.written && was.form == formFile && was.size > 0 && r.changedItself(used) {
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

// setOf makes reads portable.
func (c *Checker) setOf(method string, reads []read) *Set {
	set := &Set{method: method, roots: roots{}}
	portable := func(path string) string {
		path, root := c.roots.portable(filepath.FromSlash(path))
		if root != "" {
			set.roots[root] = c.roots[root]
		}
		return path
	}
	for _, r := range reads {
		if r.kind.hasPath() {
			r.subject = portable(r.subject)
		}
		if (r.kind == kindLink || r.kind == kindCommand) && filepath.IsAbs(r.state) {
			r.state = portable(r.state)
		}
		set.reads = append(set.reads, r)
	}
	slices.SortFunc(set.reads, compareReads)
	return set
}
