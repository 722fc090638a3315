package reads

import "time"

// upkeep is what a Recorder does from time to time while the command runs: it hashes the files that have been read,
// and writes the journal afresh.
type upkeep struct {
	unhashed []stampedFile
	timer    *time.Timer // nil while there is nothing to do
}

// upkeepDelay is how long files wait to be hashed. Once they are, touching them or installing them again does no harm.
const upkeepDelay = time.Second

func (r *Recorder) scheduleUpkeep() {
	if r.upkeep.timer == nil && r.journal.final == nil {
		r.upkeep.timer = time.AfterFunc(upkeepDelay, r.doUpkeep)
	}
}

func (r *Recorder) doUpkeep() {
	r.mutex.Lock()
	files := r.upkeep.unhashed
	r.upkeep.unhashed = nil
	r.mutex.Unlock()
	r.checker.contents.states(files) // without the lock, so that the command goes on

	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.journal.final != nil || !r.journal.stale && len(r.upkeep.unhashed)+len(r.journal.updatable) == 0 {
		r.upkeep.timer = nil
		return
	}
	start := time.Now()
	r.noticeUpdates()
	if r.journal.stale {
		r.rewriteJournal()
	}
	// That blocked the command. Waiting 100 times as long keeps the cost under 1%.
	r.upkeep.timer = time.AfterFunc(max(upkeepDelay, 100*time.Since(start)), r.doUpkeep)
}
