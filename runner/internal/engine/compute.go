package engine

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"maps"
	"math"
	"os"
	"slices"
	"time"

	"github.com/xp/xp/runner/internal/cache"
	"github.com/xp/xp/runner/internal/sched"
	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/driver"
)

// compute runs a job that has passed the gate, and stores what it gives.
func (e *Engine) compute(ctx context.Context, j job, grant *sched.Grant) (result outcome, err error) {
	result.Entry = new(cache.Entry)
	scratch, err := e.cache.Scratch()
	if err != nil {
		return result, err
	}
	own, err := os.MkdirTemp(scratch, "stage-")
	if err != nil {
		return result, cache.ErrDamaged
	}
	defer os.RemoveAll(own)
	var printed bytes.Buffer
	tempDir := func() (string, error) { return os.MkdirTemp(own, "") }
	w := stages.WorkFor(&driver.Job{Grant: grant, CPUs: j.resources.CPUs, GPUs: grant.GPUs(), TempDir: tempDir,
		Workspace: func() (*driver.Workspace, error) {
			workspace := &driver.Workspace{Log: &printed, MarkSucceeded: func() error { return nil }}
			workspace.Folder, _ = tempDir()
			workspace.Inputs, _ = tempDir()
			workspace.Checkpoint, _ = tempDir()
			return workspace, nil
		}})
	defer e.tracker.watch(j.name, w)()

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
	if printed.Len() > 0 {
		open := func() (io.ReadCloser, error) { return io.NopCloser(&printed), nil }
		log := &stages.File{Name: "log.txt", Entries: []stages.FileEntry{{Size: int64(printed.Len()), Open: open}}}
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
