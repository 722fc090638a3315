package cli

import (
	"context"
	"errors"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/xp/xp/runner"
	"github.com/xp/xp/stages"
)

// specFlags adds the flags of a command that reads specs, and completes its arguments with them.
func specFlags(command *cobra.Command, options *runner.Options) {
	command.Flags().StringArrayVar(&options.Set, "set", nil, "override a parameter, as `name=value`; name=[1,2] sweeps it")
	resultsFlag(command, &options.Results)
	cacheFlag(command, &options.Cache)
	command.ValidArgsFunction = cobra.FixedCompletions([]string{"yaml", "yml"}, cobra.ShellCompDirectiveFilterFileExt)
	command.Args = func(command *cobra.Command, paths []string) error {
		if len(paths) == 0 {
			return errors.New(command.Name() + " needs a spec, or a folder of specs; `xp init` writes one to start from")
		}
		return nil
	}
}

func resultsFlag(command *cobra.Command, folder *string) {
	command.Flags().StringVar(folder, "results", runner.DefaultResults, "the `folder` that holds results")
	_ = command.MarkFlagDirname("results") // it fails only for a flag that does not exist
}

func cacheFlag(command *cobra.Command, folder *string) {
	command.Flags().StringVar(folder, "cache", "", "the cache's `folder` (default: XP_CACHE, or one in the user's cache)")
	_ = command.MarkFlagDirname("cache")
}

func jobsFlag(command *cobra.Command, jobs *int) {
	command.Flags().IntVarP(jobs, "jobs", "j", 0, "the `number` of threads (default: one for each processor)")
}

func forceFlag(command *cobra.Command, stages *[]string) {
	command.Flags().StringSliceVar(stages, "force", nil, "compute this `stage` even if it is cached")
}

// load reads and checks every spec that paths stand for, before any of them runs.
func (a *app) load(paths []string, options runner.Options) ([]*runner.Experiment, error) {
	files, err := runner.Find(paths...)
	if err != nil {
		return nil, err
	}
	options.Stages, options.Watch = a.kinds, a.showProgress
	var experiments []*runner.Experiment
	var problems []error
	named := map[string]*runner.Experiment{}
	for _, file := range files {
		x, err := a.loadOne(file, options)
		if err != nil {
			problems = append(problems, err)
			continue
		}
		name := strings.ToLower(x.Name()) // some file systems ignore case
		if other := named[name]; other == nil {
			named[name], experiments = x, append(experiments, x)
		} else if !sameFile(other.Path(), file) {
			problems = append(problems, badCall("%s and %s are both called %s; give one of them another `name`", other.Path(), file, x.Name()))
		}
	}
	return experiments, errors.Join(problems...)
}

// loadOne gives up at Ctrl-C, as checking every point of a large sweep takes a while.
func (a *app) loadOne(file string, options runner.Options) (*runner.Experiment, error) {
	var x *runner.Experiment
	done := make(chan error, 1)
	go func() {
		done <- stages.Guard(func() (err error) {
			x, err = runner.Load(file, options)
			return err
		})
	}()
	select {
	case err := <-done:
		return x, err
	case <-a.interrupted:
		return nil, context.Canceled
	}
}

func sameFile(a, b string) bool {
	infoA, _ := os.Stat(a)
	infoB, _ := os.Stat(b)
	return os.SameFile(infoA, infoB)
}
