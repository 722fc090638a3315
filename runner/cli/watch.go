package cli

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/xp/xp/runner"
)

// watch runs specs again after every change to them or their files, until ctx ends. A change also ends the run in progress.
func (a *app) watch(ctx context.Context, paths []string, options runner.Options) error {
	if _, err := runner.Find(paths...); err != nil {
		return err
	}
	options.Scratch = true
	for ; ; options.Force = nil {
		changed, err := a.watchOnce(ctx, paths, options)
		if err != nil {
			return err
		}
		fmt.Fprintf(a.stderr, "\n%s changed\n", filepath.Base(changed))
	}
}

func (a *app) watchOnce(ctx context.Context, paths []string, options runner.Options) (changed string, err error) {
	var sources runner.Sources
	for _, path := range paths {
		sources.Add(path)
	}
	experiments, err := a.load(paths, options)
	sources.AddMistaken(err)
	for _, x := range experiments {
		sources.AddExperiment(x)
	}
	changes, stop, err := sources.Watch(ctx, options.Results)
	if err != nil {
		return "", err
	}
	defer stop()
	running, cancel := context.WithCancel(ctx)
	done := make(chan struct{})
	go func() {
		defer close(done)
		// Reading the specs again, now that they are watched, leaves no moment in which an edit is missed.
		experiments, err := a.load(paths, options)
		if err == nil {
			err = a.run(running, experiments, options.Results)
		}
		if running.Err() != nil {
			return
		}
		if err != nil && !errors.Is(err, errShown) {
			a.printError(err)
		}
		fmt.Fprintln(a.stderr, "watching for changes; Ctrl-C ends")
	}()
	select {
	case changed = <-changes:
	case <-ctx.Done():
	}
	cancel()
	<-done
	return changed, ctx.Err()
}
