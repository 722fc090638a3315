package activebasis

import (
	"context"

	"github.com/xp/xp/stages"
)

// loop calls body for the numbers below n, a block at a time, perhaps on several threads.
type loop func(n, block int, body func(worker, from, to int)) error

// together returns a loop on all the stage's threads. Its body must not start another.
func together(ctx context.Context, w *stages.Work) loop {
	return func(n, block int, body func(worker, from, to int)) error {
		return w.Each(ctx, n, block, func(worker, from, to int) error {
			body(worker, from, to)
			return nil
		})
	}
}

// alone returns a loop on the caller's thread, which is worker 0.
func alone(ctx context.Context) loop {
	return func(n, block int, body func(worker, from, to int)) error {
		for from := 0; from < n && ctx.Err() == nil; from += block {
			body(0, from, min(from+block, n))
		}
		return ctx.Err()
	}
}
