package stages

import (
	"context"
	"fmt"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/xp/xp/stages/driver"
)

// Work is what the runner lends to one running stage: threads, memory, a scratch folder, and ways to report.
// Its methods may be called from any goroutine.
type Work struct {
	provisions *driver.Provisions

	done, total atomic.Int64
	ownProgress atomic.Bool // the stage has called Expect, so Each leaves the progress alone

	reserving sync.Mutex // one thread at a time, since the scheduler counts a stage as waiting or as running

	mu    sync.Mutex
	notes []string
}

// NewWork returns a Work with that many threads and 4 GB, for Go code that calls a stage without a spec.
func NewWork(threads int) *Work {
	return WorkFor(&driver.Provisions{
		Grant:   driver.NewFixedGrant(threads, 4<<30),
		TempDir: func() (string, error) { return os.MkdirTemp("", "xp-stage-") },
	})
}

// WorkFor returns a stage's view of what it is lent. It is for the runner.
func WorkFor(provisions *driver.Provisions) *Work { return &Work{provisions: provisions} }

// Provisions returns all that the runner has lent. Only a stage that runs a user's program needs it.
func (w *Work) Provisions() *driver.Provisions { return w.provisions }

// Threads returns the number of workers that [Work.Each] may use. It must not affect an output.
func (w *Work) Threads() int {
	_, most := w.provisions.Grant.Threads()
	return most
}

// HasSpareThread reports whether [Work.Each] would have more than one worker just now.
// A stage's outputs must not depend on the answer.
func (w *Work) HasSpareThread() bool {
	grant := w.provisions.Grant
	own, most := grant.Threads()
	if own == 1 && most > 1 && grant.BorrowThread() {
		grant.ReturnThread()
		return true
	}
	return own > 1
}

// Expect starts the stage's progress over, with total steps to go.
// Without it, progress follows each call of [Work.Each].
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

// TempDir makes an empty folder, which is removed once the stage's outputs are stored.
func (w *Work) TempDir() (string, error) { return w.provisions.TempDir() }

// Reserve claims bytes of memory until the stage ends. Call it before a large allocation. It waits while other stages
// hold too much. If the bytes can never fit, it returns an error that begins with what, such as "the sheet".
func (w *Work) Reserve(ctx context.Context, what string, bytes float64) error {
	w.reserving.Lock()
	defer w.reserving.Unlock()
	left, total := w.provisions.Grant.MemoryLeft()
	if bytes > float64(left) {
		need := FormatBytes(float64(total-left) + bytes)
		return fmt.Errorf("%s would need %s of memory, and there is %s", what, need, FormatBytes(float64(total)))
	}
	if bytes < 1 {
		return nil
	}
	return w.provisions.Grant.Reserve(ctx, int64(bytes))
}

// Make reserves and allocates a slice whose length is the product of sizes, which may overflow an int.
func Make[T any](ctx context.Context, w *Work, what string, sizes ...int) ([]T, error) {
	count := 1.0
	for _, size := range sizes {
		count *= float64(size)
	}
	var item T
	itemSize := int(unsafe.Sizeof(item))
	if err := w.Reserve(ctx, what, count*float64(itemSize)); err != nil {
		return nil, err
	}
	items := make([]T, int(count))
	driver.PreferHugePages(unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(items))), len(items)*itemSize))
	return items, nil
}
