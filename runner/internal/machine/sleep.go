package machine

import (
	"context"
	"time"
)

// Sleep waits for a while. If ctx ends first, it returns that one's error.
func Sleep(ctx context.Context, duration time.Duration) error {
	select {
	case <-time.After(duration):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
