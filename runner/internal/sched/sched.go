// Package sched shares a machine's threads, memory and GPUs among the actions of a run.
//
// Work is admitted when what it declares is free, the earliest point first. Finishing points before starting others
// is what keeps a sweep's memory small. Running work may borrow idle threads and reserve more memory, from the
// same pool.
package sched

import (
	"context"
	"slices"
	"sync"
)

// Machine is what there is to share.
type Machine struct {
	Threads int
	Memory  int64
	// GPUs names the devices. It is called when work first asks for one, and may be nil.
	GPUs func() []string
}

// Request is what a piece of work declares. Work that asks for more than there is gets all of it.
type Request struct {
	// CPUs of 0 means that the work gets one thread, and may borrow others.
	CPUs   int
	GPUs   int
	Memory int64
	// Priority orders the waiting work, lowest first, as words are ordered in a dictionary.
	Priority []int
}

// Scheduler owns a machine's resources for the length of a run.
type Scheduler struct {
	machine Machine

	mu          sync.Mutex
	freeThreads int
	freeMemory  int64 // negative if all who hold memory were waiting for more, and one had to go on
	gpuCount    int
	freeGPUs    []string
	queue       []*Grant      // waiting to be admitted, by priority
	holders     int           // grants that hold memory and are not waiting for more
	memoryFreed chan struct{} // closed, and made anew, whenever waiting for memory may be over
}

// unnamedGPU stands for whatever accelerator a machine without NVIDIA's devices has.
// Work that asks for one takes turns.
const unnamedGPU = ""

// New returns a scheduler with all of the machine free.
func New(machine Machine) *Scheduler {
	return &Scheduler{
		machine:     machine,
		freeThreads: machine.Threads,
		freeMemory:  machine.Memory,
		memoryFreed: make(chan struct{}),
	}
}

// Acquire waits until the request is admitted. The caller must Release the grant.
func (s *Scheduler) Acquire(ctx context.Context, request Request) (*Grant, error) {
	grant := s.enqueue(request)
	select {
	case <-grant.admitted:
		return grant, nil
	case <-ctx.Done():
		grant.Release()
		return nil, ctx.Err()
	}
}

func (s *Scheduler) enqueue(request Request) *Grant {
	s.mu.Lock()
	defer s.mu.Unlock()
	if request.GPUs > 0 && s.gpuCount == 0 {
		s.findGPUs()
	}
	grant := &Grant{
		scheduler: s,
		priority:  request.Priority,
		threads:   min(max(request.CPUs, 1), s.machine.Threads),
		borrows:   request.CPUs == 0,
		gpuCount:  min(request.GPUs, s.gpuCount),
		memory:    min(request.Memory, s.machine.Memory),
		admitted:  make(chan struct{}),
	}
	position := len(s.queue)
	for position > 0 && slices.Compare(s.queue[position-1].priority, grant.priority) > 0 {
		position--
	}
	s.queue = slices.Insert(s.queue, position, grant)
	s.admit()
	return grant
}

func (s *Scheduler) findGPUs() {
	if s.machine.GPUs != nil {
		s.freeGPUs = s.machine.GPUs()
	}
	if len(s.freeGPUs) == 0 {
		s.freeGPUs = []string{unnamedGPU}
	}
	s.gpuCount = len(s.freeGPUs)
}

// admit lets in the waiting work that fits. Work that waits for a GPU or for memory lets later work pass.
// Work that waits for threads does not, or it might wait for ever.
func (s *Scheduler) admit() {
	for i := 0; i < len(s.queue); {
		grant := s.queue[i]
		if grant.gpuCount > len(s.freeGPUs) || grant.memory > max(s.freeMemory, 0) {
			i++
			continue
		}
		if grant.threads > s.freeThreads {
			return
		}
		s.freeThreads -= grant.threads
		s.freeMemory -= grant.memory
		if grant.memory > 0 {
			s.holders++
		}
		grant.gpus = slices.Clone(s.freeGPUs[:grant.gpuCount])
		s.freeGPUs = s.freeGPUs[grant.gpuCount:]
		s.queue = slices.Delete(s.queue, i, i+1)
		close(grant.admitted)
	}
}
