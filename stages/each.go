package stages

import (
	"context"
	"fmt"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
)

// Each cuts 0 ≤ i < n into blocks of the given size and calls body for each, on the stage's threads and on any that
// are idle. The blocks do not depend on the number of threads, so results that are kept by block (from / block) and
// joined in order do not either. worker is below [Work.Threads], and no two calls with the same worker overlap: use it
// to pick scratch space.
//
// Each stops early when ctx ends or body fails or panics, and returns the error of the lowest block that failed.
// body must not call Each.
func (w *Work) Each(ctx context.Context, n, block int, body func(worker, from, to int) error) error {
	l := &loop{work: w, ctx: ctx, n: n, block: max(1, block), body: body, workers: 1, reports: !w.ownProgress.Load()}
	if l.reports {
		w.done.Store(0)
		w.total.Store(int64(n))
	}
	l.run(0)
	l.helpers.Wait()
	if l.err != nil {
		return l.err
	}
	return ctx.Err()
}

type loop struct {
	work     *Work
	ctx      context.Context
	n, block int
	body     func(worker, from, to int) error
	reports  bool

	next    atomic.Int64
	workers int // touched by worker 0 alone
	helpers workerGroup

	mu       sync.Mutex
	err      error
	failedAt int
}

func (l *loop) run(worker int) {
	for l.ctx.Err() == nil {
		to := int(l.next.Add(int64(l.block)))
		from := to - l.block
		if from >= l.n {
			return
		}
		if worker == 0 {
			l.recruit((l.n - 1 - from) / l.block)
		}
		to = min(to, l.n)
		if err := l.call(worker, from, to); err != nil {
			l.fail(from, err)
		} else if l.reports {
			l.work.Advance(to - from)
		}
	}
}

// recruit starts a helper on each idle thread, up to one for each block that is left.
// It runs before every block, so that a thread which another stage gives up joins in.
func (l *loop) recruit(blocksLeft int) {
	grant := l.work.provisions.Grant
	own, most := grant.Threads()
	for ; blocksLeft > 0 && l.workers < most; blocksLeft-- {
		worker := l.workers
		borrowed := worker >= own
		if borrowed && !grant.BorrowThread() {
			return
		}
		l.workers++
		l.helpers.Go(func() {
			if borrowed {
				defer grant.ReturnThread()
			}
			l.run(worker)
		})
	}
}

func (l *loop) call(worker, from, to int) (err error) {
	defer recoverInto(&err)
	return l.body(worker, from, to)
}

func (l *loop) fail(from int, err error) {
	l.next.Store(int64(l.n))
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.err == nil || from < l.failedAt {
		l.err = err
		l.failedAt = from
	}
}

// Guard calls f, and returns a panic in it as an error.
func Guard(f func() error) (err error) {
	defer recoverInto(&err)
	return f()
}

// recoverInto turns a panic into a sentence that names the line where it happened.
func recoverInto(err *error) {
	cause := recover()
	if cause == nil {
		return
	}
	callers := make([]uintptr, 16)
	frames := runtime.CallersFrames(callers[:runtime.Callers(2, callers)])
	frame, more := frames.Next()
	for more && isInRuntime(frame.Function) {
		frame, more = frames.Next()
	}
	*err = fmt.Errorf("it panicked at %s:%d: %v", filepath.Base(frame.File), frame.Line, cause)
}

func isInRuntime(function string) bool {
	return strings.HasPrefix(function, "runtime.") || strings.HasPrefix(function, "internal/runtime/")
}
