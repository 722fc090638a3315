package cli

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/xp/xp/runner"
	"github.com/xp/xp/runner/internal/slurm"
	"github.com/xp/xp/stages"
)

// slurmFlags adds --on and the flags that override a spec's slurm section.
func slurmFlags(command *cobra.Command, options *runner.Options) {
	flags := command.Flags()
	flags.StringVar((*string)(&options.On), "on", "", "`where` to compute: local or slurm (default: local, unless this work was left on Slurm)")
	_ = command.RegisterFlagCompletionFunc("on", cobra.FixedCompletions([]string{string(runner.Local), string(runner.Slurm)}, cobra.ShellCompDirectiveNoFileComp))
	flags.BoolVar(&options.Detach, "detach", false, "Slurm: leave the jobs running; a later run collects them")
	for _, flag := range []struct{ name, option, usage string }{
		{"partition", "partition", "the `partition` to submit to"},
		{"account", "account", "the `account` to charge"},
		{"time", "time", "the time `limit` of each task, such as 2h"},
		{"cpus", "cpus", "the `number` of CPUs for each task"},
		{"gpus", "gpus", "the `number` of GPUs for each task"},
		{"memory", "memory", "the `size` of each task's memory, such as 8GB"},
		{"tasks", "tasks", "the `number` of tasks into which points are packed (default 100)"},
		{"retries", "retries", "the `number` of times that a lost task is tried again (default 2)"},
		{"sbatch", "options", "a further `option` for sbatch, as in --sbatch=--qos=high"},
	} {
		flags.Func(flag.name, "Slurm: "+flag.usage, func(value string) error {
			options.Slurm = append(options.Slurm, stages.Entry[string]{Label: flag.option, Value: value})
			return nil
		})
	}
}

func (a *app) printDetached(x *runner.Experiment, left *runner.Detached) {
	fmt.Fprintf(a.stdout, "%s: %s left on Slurm, in job %s.\nRun the same spec again, without --detach, to wait for them and collect the results.\n",
		x.Name(), stages.Counted(left.Tasks, "task"), strings.Join(left.Jobs, ", "))
}

func (a *app) taskCommand() *cobra.Command {
	return &cobra.Command{
		Use:    slurm.TaskCommand + " FOLDER ARRAY",
		Hidden: true,
		Args:   cobra.ExactArgs(2),
		RunE: func(command *cobra.Command, arguments []string) error {
			array, err := strconv.Atoi(arguments[1])
			if err != nil {
				return badCall("%q is not the number of an array", arguments[1])
			}
			return runner.RunSlurmTask(command.Context(), arguments[0], array, a.kinds, a.stderr)
		},
	}
}
