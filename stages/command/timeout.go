package command

import (
	"context"
	"fmt"
	"time"

	"github.com/xp/xp/stages/driver"
)

// withTimeout returns a context that ends once the program has run for so long, and the observer to run it with.
// The caller must call stop.
func withTimeout(
	ctx context.Context, limit time.Duration, observer driver.Observer,
) (_ context.Context, _ driver.Observer, stop func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	timer := time.AfterFunc(limit, func() { cancel(fmt.Errorf("was stopped at its timeout of %v", limit)) })
	if observer != nil {
		observer = untimedObserver{observer, timer, limit}
	}
	return ctx, observer, func() {
		timer.Stop()
		cancel(nil)
	}
}

// untimedObserver keeps an observer's preparations out of the timeout. Where reads are inferred, it hashes whole
// libraries just before the program starts.
type untimedObserver struct {
	driver.Observer
	timer *time.Timer
	limit time.Duration
}

func (o untimedObserver) Watch(possible bool) bool {
	o.timer.Stop()
	defer o.timer.Reset(o.limit)
	return o.Observer.Watch(possible)
}
