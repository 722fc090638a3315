package engine

import (
	"context"
	"errors"
	"fmt"
	"path"
	"strings"
	"sync/atomic"

	"github.com/xp/xp/runner/internal/cache"
	"github.com/xp/xp/runner/internal/plan"
	"github.com/xp/xp/runner/internal/results"
	"github.com/xp/xp/runner/internal/sched"
	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/driver"
)

// Export writes the saved outputs, the logs and the kept files into a draft, and lists them in the manifest's steps.
func (e *Engine) Export(ctx context.Context, m *results.Manifest, draft *results.Draft) error {
	type placed struct {
		folder string
		step   *results.Step
	}
	var steps []placed
	for _, point := range m.AllPoints() {
		for i := range point.Steps {
			steps = append(steps, placed{m.Folder(point), &point.Steps[i]})
		}
	}
	grant, err := e.sched.Acquire(ctx, sched.Request{})
	if err != nil {
		return err
	}
	defer grant.Release()
	w := stages.WorkFor(&driver.Job{Grant: grant})
	defer e.tracker.watch("writing results", w)()
	var damage atomic.Bool
	err = w.Each(ctx, len(steps), 1+len(steps)/256, func(_, from, to int) error {
		for _, each := range steps[from:to] {
			// Go on after damage, so that one pass finds all of it.
			if err := e.exportStep(draft, path.Join(each.folder, each.step.Stage), each.step); errors.Is(err, cache.ErrDamaged) {
				damage.Store(true)
			} else if err != nil {
				return err
			}
		}
		return nil
	})
	if err == nil && damage.Load() {
		err = cache.ErrDamaged
	}
	if err != nil {
		return err
	}
	return e.CopyKept(draft.Add)
}

func (e *Engine) exportStep(draft *results.Draft, folder string, step *results.Step) error {
	r := e.runOf(step)
	if r == nil {
		return nil
	}
	for _, name := range step.Saved {
		if r.output(name) == nil {
			continue
		}
		err := stages.Guard(func() error { return e.exportOutput(draft, folder, step, r.output(name)) })
		if err != nil && !fatal(err) && !errors.Is(err, results.ErrUnwritable) {
			return e.failLate(r, fmt.Errorf("%s cannot be saved: %w", name, err))
		}
		if err != nil {
			return err
		}
	}
	if r.log == nil {
		return nil
	}
	log, err := e.load(r.log)
	if err != nil {
		return err
	}
	file := results.File{Path: folder + "/log.txt"}
	if r.output("log") != nil {
		file.Path = folder + "/stage.log.txt"
	}
	step.Files = append(step.Files, file)
	return draft.Add(file.Path, log.value.Export()[0])
}

func (e *Engine) exportOutput(draft *results.Draft, folder string, step *results.Step, saved *output) error {
	loaded, err := e.load(saved)
	if err != nil {
		return err
	}
	for _, part := range loaded.value.Export() {
		file := results.File{Output: saved.Name, Path: folder + "/" + saved.Name + part.Suffix}
		if figure, ok := loaded.value.(*stages.Figure); ok {
			file.Member, file.Caption = pictureOf(figure, part)
		}
		if err := draft.Add(file.Path, part); err != nil {
			return err
		}
		step.Files = append(step.Files, file)
	}
	return nil
}

// failLate asks for another pass, in which a run that seemed to succeed has failed.
func (e *Engine) failLate(r *run, err error) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.unsavable[r.Key] = err
	return cache.ErrDamaged
}

func pictureOf(figure *stages.Figure, part stages.Part) (member, caption string) {
	member = strings.TrimPrefix(strings.TrimSuffix(part.Suffix, path.Ext(part.Suffix)), "/")
	for _, picture := range figure.Pictures {
		if picture.Name == member {
			return member, picture.Caption
		}
	}
	return member, ""
}

// CopyKept calls add once for each file of the kept paths that have been hashed, with its name in a version.
func (e *Engine) CopyKept(add func(name string, part stages.Part) error) error {
	added := map[string]bool{}
	for state, folder := range e.copyNames() {
		source, aside := state.Path.Path, state.copied.Given() && state.copyErr == nil && !cache.Lost(state.copiedIn)
		if aside {
			source = state.copied // the original may have been edited since
		}
		for i, file := range files(source) {
			name := folder
			if source.Folder {
				name = path.Join(folder, source.Files[i])
			}
			if added[name] {
				continue
			}
			added[name] = true
			part, err := state.part(file, i)
			if err == nil {
				err = add(name, part)
			}
			if err != nil && aside && cache.Lost(state.copiedIn) {
				return cache.ErrDamaged
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// Value returns one output of a step of the manifest, saved or not. The error is plan.ErrEmpty if it has none such.
func (e *Engine) Value(step *results.Step, name string) (stages.Value, error) {
	r := e.runOf(step)
	if r == nil || r.output(name) == nil {
		return nil, plan.ErrEmpty
	}
	loaded, err := e.load(r.output(name))
	return loaded.value, err
}
