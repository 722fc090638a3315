package driver

import "context"

// NewFixedGrant returns a grant for a stage that runs alone, with no scheduler.
func NewFixedGrant(threads int, memory int64) Grant {
	return &fixedGrant{threads: threads, memory: memory}
}

type fixedGrant struct {
	threads          int
	memory, reserved int64
}

func (g *fixedGrant) Threads() (own, most int) { return g.threads, g.threads }
func (g *fixedGrant) BorrowThread() bool       { return false }
func (g *fixedGrant) ReturnThread()            {}

func (g *fixedGrant) MemoryLeft() (left, total int64) { return g.memory - g.reserved, g.memory }

func (g *fixedGrant) Reserve(ctx context.Context, bytes int64) error {
	g.reserved += bytes
	return ctx.Err()
}
