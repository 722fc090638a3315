package stages

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"
	"sync/atomic"
)

// Work is what the runner lends to one running stage: threads, memory, a scratch folder, and ways to report.
// Its methods may be called from any goroutine.
type Work struct {
	// ScratchIn is the folder in which TempDir works; by default the system's.
	ScratchIn string
	// GPUs names the devices that the stage's `resources` won, as CUDA_VISIBLE_DEVICES would; nil if it asked for none.
	GPUs []string

	budget   *Budget
	held     int   // threads that are the stage's own
	threads  int   // the most that it may use
	reserved int64 // guarded by budget.mu

	reserving sync.Mutex // one thread at a time, since the budget counts a stage as waiting or as active

	done, total atomic.Int64
	ownProgress atomic.Bool

	mu      sync.Mutex
	notes   []string
	log     *File
	scratch []string
}

// Threads returns the number of workers that [Work.Each] may use. It must not affect an output.
func (w *Work) Threads() int { return w.threads }

// Expect starts the stage's progress over, with total steps to go. Without it, progress follows each call of [Work.Each].
func (w *Work) Expect(total int) {
	w.ownProgress.Store(true)
	w.done.Store(0)
	w.total.Store(int64(total))
}

// Advance counts steps towards the total given to [Work.Expect].
func (w *Work) Advance(steps int) { w.done.Add(int64(steps)) }

// Progress returns the steps done and expected.
func (w *Work) Progress() (done, total int64) { return w.done.Load(), w.total.Load() }

// Note tells the user something about the result, such as that a fit did not converge.
// The sentence is cached with the outputs, and shown whenever they are used.
func (w *Work) Note(format string, args ...any) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.notes = append(w.notes, fmt.Sprintf(format, args...))
}

// Notes returns what Note was told.
func (w *Work) Notes() []string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.Clone(w.notes)
}

// KeepLog keeps a file as the stage's log, also if it fails. A log is not an output: nothing is keyed by it.
func (w *Work) KeepLog(log *File) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.log = log
}

// Log returns what KeepLog was given, or nil.
func (w *Work) Log() *File {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.log
}

// TempDir makes an empty folder, which is removed once the stage's outputs are stored.
func (w *Work) TempDir() (string, error) {
	folder, err := os.MkdirTemp(w.ScratchIn, "stage-")
	if err == nil {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.scratch = append(w.scratch, folder)
	}
	return folder, err
}

// Finish gives back what the stage held.
func (w *Work) Finish() (err error) {
	for _, folder := range w.scratch {
		err = errors.Join(err, os.RemoveAll(folder))
	}
	w.releaseMemory()
	w.budget.freeThreads.Release(int64(w.held))
	return err
}
