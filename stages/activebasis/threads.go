package activebasis

import (
	"context"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/driver"
	"github.com/xp/xp/stages/internal/pack"
)

// loop calls body for the numbers below n, a block at a time, perhaps on several threads.
type loop func(n, block int, body func(worker, from, to int)) error

func together(ctx context.Context, w *stages.Work) loop {
	return func(n, block int, body func(worker, from, to int)) error {
		return w.Each(ctx, n, block, func(worker, from, to int) error {
			body(worker, from, to)
			return nil
		})
	}
}

func alone(ctx context.Context) loop {
	return func(n, block int, body func(worker, from, to int)) error {
		for from := 0; from < n && ctx.Err() == nil; from += block {
			body(0, from, min(from+block, n))
		}
		return ctx.Err()
	}
}

// touch has the system supply new memory now, with each thread in a part of its own. Threads that meet a huge page at
// the same time would each clear one, or wait.
func touch(each loop, memory []float32) error {
	const page, block = 1 << 10, 1 << 20 // in values: 4 kB, and two huge pages
	return each(len(memory), block, func(_, from, to int) {
		for i := from; i < to; i += page {
			memory[i] = 0
		}
	})
}

// enlarge returns room for so many numbers, with any content. Its memory is reserved already.
func enlarge[T float32 | float64](room []T, length int) []T {
	if length > cap(room) {
		room = make([]T, length)
		driver.PreferHugePages(pack.Raw(room))
	}
	return room[:length]
}
