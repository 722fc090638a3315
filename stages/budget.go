package stages

import (
	"context"
	"fmt"
	"sync"
	"unsafe"

	"golang.org/x/sync/semaphore"
)

// Budget is the threads and memory that all stages of a run share.
type Budget struct {
	threads     int
	freeThreads *semaphore.Weighted
	memory      int64

	mu       sync.Mutex
	reserved int64
	active   int           // stages that hold memory and are not waiting for more
	released chan struct{} // closed, and made anew, when waiting for memory may be over
}

// NewBudget returns a budget of that many threads and bytes.
func NewBudget(threads int, memory int64) *Budget {
	return &Budget{threads: threads, freeThreads: semaphore.NewWeighted(int64(threads)), memory: memory, released: make(chan struct{})}
}

// Start waits for a stage's turn. With cpus of 0 it gets one thread, and its loops borrow idle ones; otherwise it
// gets exactly that many, or all that there are. Call [Work.Finish] afterwards.
func (b *Budget) Start(ctx context.Context, cpus int) (*Work, error) {
	w := &Work{budget: b, held: 1, threads: b.threads}
	if cpus > 0 {
		w.held = min(cpus, b.threads)
		w.threads = w.held
	}
	return w, b.freeThreads.Acquire(ctx, int64(w.held))
}

// NewWork returns a Work with a budget of its own and 4 GB, for Go code that calls a stage without a spec.
func NewWork(threads int) *Work {
	w, _ := NewBudget(threads, 4<<30).Start(context.Background(), 0) // a new budget has a free thread
	return w
}

// Reserve claims bytes of memory until the stage ends. Call it before a large allocation: it refuses what can never fit,
// in a sentence about what, and waits while other stages hold too much.
func (w *Work) Reserve(ctx context.Context, what string, bytes float64) error {
	w.reserving.Lock()
	defer w.reserving.Unlock()
	b := w.budget
	b.mu.Lock()
	defer b.mu.Unlock()
	if need := float64(w.reserved) + bytes; need > float64(b.memory) {
		return fmt.Errorf("%s would need %s of memory, and there is %s", what, FormatBytes(need), FormatBytes(float64(b.memory)))
	}
	if bytes < 1 {
		return nil
	}
	if w.reserved > 0 {
		b.active--
	}
	// Waiting only for stages that are not waiting themselves cannot deadlock.
	for b.reserved+int64(bytes) > b.memory && b.active > 0 && ctx.Err() == nil {
		released := b.released
		b.mu.Unlock()
		select {
		case <-released:
		case <-ctx.Done():
		}
		b.mu.Lock()
	}
	b.active++
	b.reserved += int64(bytes)
	w.reserved += int64(bytes)
	return ctx.Err()
}

func (w *Work) releaseMemory() {
	b := w.budget
	b.mu.Lock()
	defer b.mu.Unlock()
	if w.reserved > 0 {
		b.reserved -= w.reserved
		b.active--
		w.reserved = 0
		close(b.released)
		b.released = make(chan struct{})
	}
}

// Make reserves and allocates a slice whose length is the product of sizes, which may overflow an int.
func Make[T any](ctx context.Context, w *Work, what string, sizes ...int) ([]T, error) {
	count := 1.0
	for _, size := range sizes {
		count *= float64(size)
	}
	var item T
	if err := w.Reserve(ctx, what, count*float64(unsafe.Sizeof(item))); err != nil {
		return nil, err
	}
	items := make([]T, int(count))
	PreferHugePages(unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(items))), len(items)*int(unsafe.Sizeof(item))))
	return items, nil
}
