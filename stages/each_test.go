package stages

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/xp/xp/stages/driver"
)

// sharedGrant has one thread of its own, and may borrow as many as fit in the channel.
type sharedGrant struct {
	driver.Grant
	most     int
	borrowed chan struct{}
}

func (g sharedGrant) Threads() (own, most int) { return 1, g.most }
func (g sharedGrant) ReturnThread()            { <-g.borrowed }

func (g sharedGrant) BorrowThread() bool {
	select {
	case g.borrowed <- struct{}{}:
		return true
	default:
		return false
	}
}

// Loops follow each other at once, and after pauses about as long as helpers spin, while other stages want the same
// threads.
func TestEachKeepsToItsThreads(t *testing.T) {
	const threads = 4
	const stageCount = 3
	idle := make(chan struct{}, threads-stageCount)
	var running atomic.Int32
	var all sync.WaitGroup
	for range stageCount {
		all.Go(func() {
			w := WorkFor(&driver.Provisions{Grant: sharedGrant{most: threads, borrowed: idle}})
			for n := range 300 {
				var busy [threads]atomic.Bool
				visits := make([]int, n)
				err := w.Each(t.Context(), n, 7, func(worker, from, to int) error {
					defer running.Add(-1)
					defer busy[worker].Store(false)
					if running.Add(1) > threads || busy[worker].Swap(true) || from%7 != 0 {
						return fmt.Errorf("worker %d got %d…%d beyond the budget, twice at once or off the blocks",
							worker, from, to)
					}
					for i := from; i < to; i++ {
						visits[i]++
					}
					runtime.Gosched()
					return nil
				})
				if err != nil || slices.ContainsFunc(visits, func(count int) bool { return count != 1 }) {
					t.Errorf("got visits %v and %v", visits, err)
					return
				}
				time.Sleep(time.Duration(n%4) * spinTime / 2)
			}
		})
	}
	all.Wait()
	if len(idle) > 0 {
		t.Error("a thread was not given back")
	}
}

func TestHasSpareThread(t *testing.T) {
	if NewWork(1).HasSpareThread() || !NewWork(2).HasSpareThread() {
		t.Error("a stage's own threads are miscounted")
	}
	grant := sharedGrant{most: 2, borrowed: make(chan struct{}, 1)}
	w := WorkFor(&driver.Provisions{Grant: grant})
	if !w.HasSpareThread() || len(grant.borrowed) > 0 {
		t.Error("an idle thread was not found, or was kept")
	}
	grant.BorrowThread() // as another stage would
	if w.HasSpareThread() {
		t.Error("a busy thread counts as spare")
	}
}

func TestEachReportsTheLowestFailure(t *testing.T) {
	err := NewWork(4).Each(t.Context(), 1000, 1, func(_, from, _ int) error {
		if from >= 10 {
			panic(fmt.Sprint("block ", from))
		}
		return nil
	})
	if err == nil || !strings.Contains(err.Error(), "each_test.go") || !strings.HasSuffix(err.Error(), "block 10") {
		t.Errorf("got %v, want the panic of block 10 and its place", err)
	}
}

func TestEachStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	var calls atomic.Int32
	err := NewWork(4).Each(ctx, 1000, 1, func(_, _, _ int) error {
		calls.Add(1)
		cancel()
		return nil
	})
	if !errors.Is(err, context.Canceled) || calls.Load() > 4 {
		t.Errorf("got %v after %d calls, want one call for each thread at most", err, calls.Load())
	}
}
