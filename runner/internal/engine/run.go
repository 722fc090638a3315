package engine

import (
	"context"
	"errors"
	"slices"

	"github.com/xp/xp/runner/internal/cache"
	"github.com/xp/xp/runner/internal/digest"
	"github.com/xp/xp/runner/internal/plan"
	"github.com/xp/xp/runner/internal/results"
	"github.com/xp/xp/runner/internal/sched"
	"github.com/xp/xp/stages"
)

// run is the outcome of one key. Only done may be read before done is closed.
type run struct {
	results.Run
	done     chan struct{}
	declared []stages.Output // by the step that asked first
	outputs  []*output
	log      *output
	err      error
}

func (r *run) output(name string) *output {
	if i := slices.IndexFunc(r.outputs, func(o *output) bool { return o.Name == name }); i >= 0 {
		return r.outputs[i]
	}
	return nil
}

func (r *run) fail(err error) { r.err, r.Error, r.outputs = err, err.Error(), nil }

// restsOn reports whether one of the run's outputs comes from one of those entries.
func (r *run) restsOn(entries map[digest.Hash]bool) bool {
	return slices.ContainsFunc(r.outputs, func(o *output) bool { return entries[o.entry] })
}

// once returns the run for a key. The first to ask for it calls fill, and the others wait.
func (e *Engine) once(record results.Run, fill func(*run) error) *run {
	e.mu.Lock()
	r, known := e.runs[record.Key]
	if !known {
		r = &run{Run: record, done: make(chan struct{})}
		e.runs[record.Key] = r
	}
	e.mu.Unlock()
	if !known {
		if err := fill(r); err != nil {
			r.fail(err)
		}
		close(r.done)
	}
	<-r.done
	return r
}

// job is something whose result is kept under a key.
type job struct {
	key       digest.Hash
	name      string // for progress
	priority  int
	resources plan.Resources
	force     bool
	hold      func() error // nil, or as Options.Hold
	compute   func(context.Context, *stages.Work) (map[string]stages.Value, error)
}

// outcome is a job's entry, with the values that are still in memory.
type outcome struct {
	*cache.Entry
	cached bool
	fresh  []*held
}

// fetch returns a job's entry from the cache, or else computes and stores it. A failed job's entry has its log and notes.
func (e *Engine) fetch(ctx context.Context, j job) (outcome, error) {
	e.mu.Lock()
	if e.damaged[j.key] {
		e.cache.Drop(j.key) // so that no other process trusts it either
		j.force = true
		delete(e.damaged, j.key)
	}
	e.mu.Unlock()
	lookUp := func() (entry *cache.Entry) {
		if !j.force {
			entry = e.cache.Get(j.key)
		}
		return entry
	}
	if entry := lookUp(); entry != nil {
		return outcome{Entry: entry, cached: true}, nil
	}
	nothing := outcome{Entry: new(cache.Entry)}
	if j.hold != nil {
		if err := j.hold(); err != nil {
			if failed, ok := errors.AsType[*Failed](err); ok {
				nothing.Entry = &failed.Entry
			}
			return nothing, err
		}
	}

	request := sched.Request{CPUs: j.resources.CPUs, GPUs: j.resources.GPUs, Memory: j.resources.Memory, Priority: []int{j.priority}}
	grant, err := e.sched.Acquire(ctx, request)
	if err != nil {
		return nothing, err
	}
	defer grant.Release()
	waited := false
	unlock, err := e.cache.Lock(ctx, j.key, func() { waited = true; grant.Release() })
	defer unlock()
	if err != nil {
		return nothing, err
	}
	if entry := lookUp(); entry != nil { // another process had it in hand
		return outcome{Entry: entry, cached: true}, nil
	}
	if waited {
		if grant, err = e.sched.Acquire(ctx, request); err != nil {
			return nothing, err
		}
		defer grant.Release()
	}
	return e.compute(ctx, j, grant)
}
