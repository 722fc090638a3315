package reads

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// journal keeps the reads of all tries on disk, so that a checkpoint can be checked after xp is killed.
//
// It is first written when the command could first write a checkpoint, so a command that has none does not pay for it.
// It holds a set, and then a line for each read since, with a stamp in place of a hash so that the command need not
// wait. From time to time it is written afresh.
type journal struct {
	path  string
	file  *os.File // nil until it is needed
	stale bool     // it has lines after its set
	err   error

	updatable []*use // files that are open for reading and writing, and so far unchanged
	final     *Set   // once the recording has finished
}

// wroteWord starts a line which says that a path has turned out to be the command's output.
const wroteWord = "wrote"

// JournalChanges returns how the reads in a journal differ here and now. One that cannot be read is a change.
func (c *Checker) JournalChanges(journalPath string, stage Stage) []Change {
	set, err := readJournal(journalPath)
	if err != nil {
		return []Change{{Path: "the list of what earlier tries read", What: "is missing or damaged"}}
	}
	now := c.newSurvey()
	return c.changesFor(set, stage, func(set *Set) []Change { return c.changes(now, set) })
}

func readJournal(path string) (*Set, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	// A line that is cut short is of an access that was never let through.
	text = text[:bytes.LastIndexByte(text, '\n')+1]
	var lines []byte
	written := map[string]bool{}
	for line := range bytes.Lines(text) {
		if !bytes.HasPrefix(line, []byte(wroteWord+" ")) {
			lines = append(lines, line...)
			continue
		}
		_, subject, _, _ := parseLine(string(line))
		written[subject] = true
	}
	set, err := Decode(lines)
	if err != nil {
		return nil, err
	}
	set.reads = slices.DeleteFunc(set.reads, func(r read) bool { return written[r.subject] })
	slices.SortStableFunc(set.reads, compareReads)
	return set, nil
}

// resume takes over the questions of earlier tries. Their answers are found anew: either they still hold,
// or the user has said that the checkpoint is good in spite of them.
func (r *Recorder) resume() {
	if r.journal.path == "" {
		return
	}
	earlier, err := readJournal(r.journal.path)
	if errors.Is(err, fs.ErrNotExist) {
		return
	}
	if err == nil {
		r.method = earlier.method
		here := r.checker.rootsFor(earlier)
		for _, read := range earlier.reads {
			read.subject = here.locate(read.subject)
			if read.kind == kindIgnore || read.kind == kindUnobserved { // this try has terms of its own
				continue
			}
			if read.kind == kindOutput || !read.kind.hasPath() || !r.excluded.has(read.subject) {
				r.given[read.question()] = read.state
			}
		}
		r.before.answer(readsOf(r.given), nil)
	}
	r.startJournal()
}

// startJournal is called before the command writes to its checkpoint.
func (r *Recorder) startJournal() {
	r.noticeUpdates()
	if r.journal.file == nil {
		r.rewriteJournal()
	}
}

// noticeUpdates finds the files that the command has changed without a further call that names them.
func (r *Recorder) noticeUpdates() {
	r.journal.updatable = slices.DeleteFunc(r.journal.updatable, func(used *use) bool {
		if r.changedItself(used) {
			r.journalWrite(used)
		}
		return used.journaledAsOutput
	})
}

// rewriteJournal writes the reads so far.
func (r *Recorder) rewriteJournal() {
	if r.journal.path == "" || r.journal.err != nil {
		return
	}
	reads := r.questions(func(used *use) bool { return used.journaledAsOutput })
	r.acceptOwnEntries(r.checker.newSurvey())
	for i, state := range r.before.answer(reads, nil) {
		reads[i].state = state
	}
	set := r.checker.setOf(r.method, reads)
	set.roots = r.checker.roots // for the lines to come
	r.journal.replace(set)
}

func (j *journal) replace(set *Set) {
	draft, err := j.writeDraft(set)
	_ = j.close() // it is about to be replaced
	if err == nil {
		err = os.Rename(draft, j.path)
	}
	if err == nil {
		j.file, err = os.OpenFile(j.path, os.O_WRONLY|os.O_APPEND, 0)
	}
	j.stale = false
	j.abandonOnError(err)
}

func (j *journal) writeDraft(set *Set) (string, error) {
	draft := j.path + ".new"
	if err := os.MkdirAll(filepath.Dir(j.path), 0o777); err != nil {
		return "", err
	}
	return draft, os.WriteFile(draft, set.Encode(), 0o666)
}

// abandonOnError removes a journal that could not be written, since one that lacks a read would vouch for too much.
func (j *journal) abandonOnError(err error) {
	if err == nil {
		return
	}
	j.err = fmt.Errorf("what the command read could not be noted beside its checkpoint: %w", err)
	_ = j.close()
	_ = os.Remove(j.path) // there may be none
}

func (j *journal) close() error {
	file := j.file
	j.file = nil
	if file == nil {
		return nil
	}
	return file.Close()
}

func (j *journal) append(line []byte) {
	j.stale = true
	_, err := j.file.Write(line)
	j.abandonOnError(err)
}

// journalRead adds a read, whose subject and state are absolute, before the command can act on it.
func (r *Recorder) journalRead(asked kind, subject, state string) {
	r.scheduleUpkeep()
	if r.journal.file != nil {
		added := r.checker.setOf(r.method, []read{{asked, subject, state}}).reads[0]
		r.journal.append(appendLine(nil, string(asked), added.subject, added.state))
	}
}

// journalWrite takes a path for the command's output, before the command can change it.
func (r *Recorder) journalWrite(used *use) {
	if used.journaledAsOutput {
		return
	}
	used.journaledAsOutput = true
	if r.journal.file != nil {
		r.scheduleUpkeep()
		portable, _ := r.checker.roots.portable(used.path)
		r.journal.append(appendLine(nil, wroteWord, portable, ""))
	}
}

// SaveJournal writes the journal even if the command has no checkpoint. Call it after Finish,
// when something that the command made is kept for a later run.
func (r *Recorder) SaveJournal() error {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.journal.final == nil || r.journal.path == "" {
		return nil
	}
	return r.journal.save(r.journal.final)
}

// save writes the final set, and closes the journal.
func (j *journal) save(final *Set) error {
	j.replace(final)
	j.abandonOnError(j.close())
	return j.err
}
