package engine

import (
	"context"
	"slices"
	"sync"

	"github.com/xp/xp/runner/internal/machine"
	"github.com/xp/xp/runner/internal/plan"
)

// gate admits jobs while the cpus, gpus and memory that they ask for are free, those of the earliest points first.
// Finishing points before starting others is what keeps a sweep's memory small. A job that asks
// for more than there is gets all of it.
type gate struct {
	cpus   int
	memory int64

	mu         sync.Mutex
	freeCPUs   int
	freeMemory int64
	gpus       int
	freeGPUs   []string
	waiting    []*pass
}

// pass is one job's place in the queue, and then what it holds.
type pass struct {
	gate     *gate
	priority int
	wants    plan.Resources
	admitted chan struct{}
	gpus     []string // nil where the machine names none
	taken    []string
	left     bool
}

// unknownGPU stands for whatever accelerator a machine without NVIDIA's devices has: jobs that ask for one take turns.
const unknownGPU = ""

func newGate(cpus int, memory int64) *gate {
	return &gate{cpus: cpus, memory: memory, freeCPUs: cpus, freeMemory: memory}
}

func (g *gate) enter(ctx context.Context, priority int, wants plan.Resources) (*pass, error) {
	g.mu.Lock()
	if wants.GPUs > 0 && g.gpus == 0 {
		if g.freeGPUs = machine.GPUs(); len(g.freeGPUs) == 0 {
			g.freeGPUs = []string{unknownGPU}
		}
		g.gpus = len(g.freeGPUs)
	}
	wants.CPUs, wants.GPUs, wants.Memory = min(max(wants.CPUs, 1), g.cpus), min(wants.GPUs, g.gpus), min(wants.Memory, g.memory)
	p := &pass{gate: g, priority: priority, wants: wants, admitted: make(chan struct{})}
	later := slices.IndexFunc(g.waiting, func(other *pass) bool { return other.priority > priority })
	if later < 0 {
		later = len(g.waiting)
	}
	g.waiting = slices.Insert(g.waiting, later, p)
	g.admit()
	g.mu.Unlock()
	select {
	case <-p.admitted:
		return p, nil
	case <-ctx.Done():
		p.leave()
		return p, ctx.Err()
	}
}

// admit lets in the waiting jobs that fit. One that waits for a GPU or memory lets others pass; one that waits
// for CPUs does not, or it might wait for ever.
func (g *gate) admit() {
	for i := 0; i < len(g.waiting); {
		p := g.waiting[i]
		if p.wants.GPUs > len(g.freeGPUs) || p.wants.Memory > g.freeMemory {
			i++
			continue
		}
		if p.wants.CPUs > g.freeCPUs {
			return
		}
		g.freeCPUs, g.freeMemory = g.freeCPUs-p.wants.CPUs, g.freeMemory-p.wants.Memory
		p.taken, g.freeGPUs = slices.Clone(g.freeGPUs[:p.wants.GPUs]), g.freeGPUs[p.wants.GPUs:]
		if p.wants.GPUs > 0 && p.taken[0] != unknownGPU {
			p.gpus = p.taken
		}
		g.waiting = slices.Delete(g.waiting, i, i+1)
		close(p.admitted)
	}
}

// leave gives up the place or what it holds. Further calls do nothing.
func (p *pass) leave() {
	g := p.gate
	g.mu.Lock()
	defer g.mu.Unlock()
	if i := slices.Index(g.waiting, p); i >= 0 {
		g.waiting = slices.Delete(g.waiting, i, i+1)
	} else if !p.left {
		g.freeCPUs, g.freeMemory, g.freeGPUs = g.freeCPUs+p.wants.CPUs, g.freeMemory+p.wants.Memory, append(g.freeGPUs, p.taken...)
	}
	p.left = true
	g.admit()
}
