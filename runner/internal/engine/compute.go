package engine

import (
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/xp/xp/runner/internal/cache"
	"github.com/xp/xp/stages"
)

// compute runs a job that has passed the gate, and stores what it gives.
func (e *Engine) compute(ctx context.Context, j job, gpus []string) (result outcome, err error) {
	result.Entry = new(cache.Entry)
	scratch, err := e.cache.Scratch()
	if err != nil {
		return result, err
	}
	w, err := e.budget.Start(ctx, j.resources.CPUs)
	if err != nil {
		return result, err
	}
	defer w.Finish() // what it cannot remove goes with the lease
	defer e.tracker.watch(j.name, w)()
	w.ScratchIn, w.GPUs = scratch, gpus

	limited := ctx
	if limit := j.resources.Time; limit > 0 {
		var cancel context.CancelFunc
		limited, cancel = context.WithTimeoutCause(ctx, limit, fmt.Errorf("it was stopped at its time limit of %v", limit))
		defer cancel()
	}
	start := time.Now()
	var values map[string]stages.Value
	failure := stages.Guard(func() (err error) {
		values, err = j.compute(limited, w)
		return err
	})
	if limited.Err() != nil {
		failure = context.Cause(limited) // a stage that was cut short may not have noticed
	}
	// Whatever became of a stage whose files were taken from under it, it cannot be trusted.
	defer func() {
		if err != nil && cache.Lost(scratch) {
			err = cache.ErrDamaged
		}
	}()
	if cache.Lost(scratch) {
		return result, cache.ErrDamaged
	}
	result.Seconds, result.Notes = math.Round(time.Since(start).Seconds()*1e6)/1e6, w.Notes()
	if log := w.Log(); log != nil {
		stored, err := e.cache.Store("", log)
		if err != nil {
			return result, err
		}
		result.Log = &stored
	}
	if failure != nil {
		return result, failure
	}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		stored, err := e.cache.Store(name, values[name])
		if err != nil {
			return result, err
		}
		result.Outputs = append(result.Outputs, stored)
		if kept := e.remember(stored, values[name]); kept != nil {
			result.fresh = append(result.fresh, kept)
		}
	}
	if Unkept(result.Notes) && e.options.Hold == nil { // otherwise it has to reach another process, which drops it
		return result, nil
	}
	return result, e.cache.Put(j.key, result.Entry)
}
