package activebasis

import "github.com/xp/xp/stages/internal/slice"

// enlarge is [slice.Resize] for large buffers, which it puts on huge pages. The caller has reserved the memory.
func enlarge[T float32 | float64](room []T, length int) []T {
	if length > cap(room) {
		room = slice.MakeLarge[T](length)
	}
	return room[:length]
}

// touch has the system supply new memory now, with each thread in a part of its own. Threads that meet a huge page at
// the same time would each clear one, or wait.
func touch(each loop, memory []float32) error {
	const page = 1 << 10  // values in 4 kB
	const block = 1 << 20 // values in two huge pages
	return each(len(memory), block, func(_, from, to int) {
		for i := from; i < to; i += page {
			memory[i] = 0
		}
	})
}
