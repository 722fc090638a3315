package sched

import (
	"context"
	"slices"
)

// Grant is what one piece of work holds. It is a driver.Grant.
type Grant struct {
	scheduler *Scheduler
	priority  []int
	threads   int
	borrows   bool
	gpuCount  int
	admitted  chan struct{}

	// The scheduler's lock guards these.
	gpus     []string
	memory   int64 // held: what it declared or what it has reserved, whichever is more
	reserved int64
	released bool
}

// Threads returns how many threads are the work's own, and the most that it may use with borrowed ones.
func (g *Grant) Threads() (own, most int) {
	if g.borrows {
		return g.threads, g.scheduler.machine.Threads
	}
	return g.threads, g.threads
}

// GPUs names the devices that the work holds. It is nil if it asked for none, or the machine names none.
func (g *Grant) GPUs() []string {
	if len(g.gpus) == 0 || g.gpus[0] == unnamedGPU {
		return nil
	}
	return g.gpus
}

// BorrowThread takes a thread if one is idle.
func (g *Grant) BorrowThread() bool {
	s := g.scheduler
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.freeThreads == 0 {
		return false
	}
	s.freeThreads--
	return true
}

// ReturnThread gives back a borrowed thread.
func (g *Grant) ReturnThread() {
	s := g.scheduler
	s.mu.Lock()
	defer s.mu.Unlock()
	s.freeThreads++
	s.admit()
}

// MemoryLeft returns the most that the work could still reserve, if it had the machine to itself.
func (g *Grant) MemoryLeft() (left, total int64) {
	s := g.scheduler
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.machine.Memory - g.reserved, s.machine.Memory
}

// Reserve claims memory until Release, first from what the work declared. It waits while others hold too much.
func (g *Grant) Reserve(ctx context.Context, bytes int64) error {
	s := g.scheduler
	s.mu.Lock()
	defer s.mu.Unlock()
	g.reserved += bytes
	extra := g.reserved - g.memory
	if extra <= 0 {
		return nil
	}
	if g.memory > 0 {
		s.holders--
	}
	// Waiting only for holders that are not waiting themselves cannot deadlock.
	for extra > s.freeMemory && s.holders > 0 && ctx.Err() == nil {
		freed := s.memoryFreed
		s.mu.Unlock()
		select {
		case <-freed:
		case <-ctx.Done():
		}
		s.mu.Lock()
	}
	s.holders++
	s.freeMemory -= extra
	g.memory += extra
	return ctx.Err()
}

// Release gives back all that the work holds. Further calls do nothing.
func (g *Grant) Release() {
	s := g.scheduler
	s.mu.Lock()
	defer s.mu.Unlock()
	if g.released {
		return
	}
	g.released = true
	select {
	case <-g.admitted:
		g.giveBack()
	default:
		s.queue = slices.DeleteFunc(s.queue, func(other *Grant) bool { return other == g })
	}
	s.admit()
}

func (g *Grant) giveBack() {
	s := g.scheduler
	s.freeThreads += g.threads
	s.freeGPUs = append(s.freeGPUs, g.gpus...)
	if g.memory > 0 {
		s.freeMemory += g.memory
		s.holders--
		close(s.memoryFreed)
		s.memoryFreed = make(chan struct{})
	}
}
