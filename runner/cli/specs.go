package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/xp/xp/runner"
	"github.com/xp/xp/stages"
)

// specFlags adds the flags of a command that reads specs, and completes its arguments with them.
func specFlags(command *cobra.Command, options *runner.Options) {
	command.Flags().StringArrayVar(&options.Set, "set", nil,
		"override a parameter, as `name=value`; name=[1,2] sweeps it")
	resultsFlag(command, &options.Results)
	cacheFlag(command, &options.Cache)
	command.ValidArgsFunction = cobra.FixedCompletions([]string{"yaml", "yml"}, cobra.ShellCompDirectiveFilterFileExt)
	command.Args = func(command *cobra.Command, paths []string) error {
		if len(paths) == 0 {
			const needs = " needs a spec, or a folder of specs; `xp init` writes one to start from"
			return errors.New(command.Name() + needs)
		}
		return nil
	}
}

func resultsFlag(command *cobra.Command, folder *string) {
	command.Flags().StringVar(folder, "results", runner.DefaultResults, "the `folder` that holds results")
	_ = command.MarkFlagDirname("results") // it fails only for a flag that does not exist
}

func cacheFlag(command *cobra.Command, folder *string) {
	command.Flags().StringVar(folder, "cache", "",
		"the cache's `folder` (default: XP_CACHE, or one in the user's cache)")
	_ = command.MarkFlagDirname("cache")
}

func jobsFlag(command *cobra.Command, jobs *int) {
	command.Flags().IntVarP(jobs, "jobs", "j", 0, "the `number` of threads (default: one for each processor)")
}

func forceFlag(command *cobra.Command, stages *[]string) {
	command.Flags().StringSliceVar(stages, "force", nil, "compute this `stage` even if it is cached")
}

// load reads and checks every spec that paths stand for, before any of them runs. It gives up at Ctrl-C, as checking
// every point of a large sweep takes a while.
func (a *app) load(paths []string, options runner.Options) ([]*runner.Experiment, error) {
	files, err := runner.Find(paths...)
	if err != nil {
		return nil, err
	}
	a.computed = true
	options.Stages = a.kinds
	options.Watch = a.showProgress
	options.Note = func(text string) { a.printAboveProgress("note: " + oneLine(text)) }
	var experiments []*runner.Experiment
	done := make(chan error, 1)
	go func() {
		done <- stages.Guard(func() (err error) {
			experiments, err = runner.LoadAll(files, options)
			return err
		})
	}()
	select {
	case err := <-done:
		return experiments, err
	case <-a.interrupted:
		return nil, context.Canceled
	}
}

// loadOne is load for a command that takes a single spec.
func (a *app) loadOne(path string, options runner.Options) (*runner.Experiment, error) {
	experiments, err := a.load([]string{path}, options)
	if err != nil {
		return nil, err
	}
	if len(experiments) != 1 {
		return nil, badCall("%s stands for %d specs; name one of them", path, len(experiments))
	}
	return experiments[0], nil
}
