package cli

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"sync"

	"github.com/xp/xp/runner"
)

// watch runs specs again after every change to them, their files or what their commands read, until ctx ends.
// A change also ends the run in progress.
func (a *app) watch(ctx context.Context, paths []string, options runner.Options) error {
	if _, err := runner.Find(paths...); err != nil {
		return err
	}
	options.Scratch = true
	for {
		changed, err := a.watchOnce(ctx, paths, options)
		if err != nil {
			return err
		}
		fmt.Fprintf(a.stderr, "\n%s changed\n", filepath.Base(changed))
		options.Force = nil
		options.Resume = nil
	}
}

func (a *app) watchOnce(ctx context.Context, paths []string, options runner.Options) (changed string, err error) {
	watcher, err := runner.NewWatcher(options.Results)
	if err != nil {
		return "", err
	}
	defer watcher.Close()
	experiments, mistakes := a.load(paths, options)
	if err := watcher.AddSpecs(paths, experiments, mistakes); err != nil {
		return "", err
	}

	running, cancel := context.WithCancel(ctx)
	var run sync.WaitGroup
	run.Go(func() { a.runWatched(running, paths, options, watcher) })
	select {
	case changed = <-watcher.Changed():
	case <-ctx.Done():
	}
	cancel()
	run.Wait()
	return changed, ctx.Err()
}

func (a *app) runWatched(ctx context.Context, paths []string, options runner.Options, watcher *runner.Watcher) {
	// Reading the specs again, now that they are watched, leaves no moment in which an edit is missed.
	experiments, err := a.load(paths, options)
	if err == nil {
		watchReads := func(outcome *runner.Outcome) { watcher.AddReads(outcome.ReadPaths()) }
		err = a.run(ctx, experiments, options.Results, watchReads)
	}
	if ctx.Err() != nil {
		return
	}
	if err != nil && !errors.Is(err, errShown) {
		a.printError(err)
	}
	fmt.Fprintln(a.stderr, "watching for changes; Ctrl-C ends")
}
