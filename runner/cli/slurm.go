package cli

import (
	"fmt"
	"os"
	"os/signal"
	"strconv"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/xp/xp/runner"
	"github.com/xp/xp/runner/internal/slurm"
	"github.com/xp/xp/stages"
)

// slurmFlags adds --on and the flags that override a spec's slurm section.
func slurmFlags(command *cobra.Command, options *runner.Options) {
	flags := command.Flags()
	const where = "`where` to compute: local or slurm (default: local, unless this work was left on Slurm)"
	flags.StringVar((*string)(&options.On), "on", "", where)
	backends := []string{string(runner.Local), string(runner.Slurm)}
	_ = command.RegisterFlagCompletionFunc("on", cobra.FixedCompletions(backends, cobra.ShellCompDirectiveNoFileComp))
	flags.BoolVar(&options.Detach, "detach", false, "Slurm: leave the jobs running; a later run collects them")
	for _, flag := range []struct{ name, option, usage string }{
		{"partition", "partition", "the `partition` to submit to"},
		{"account", "account", "the `account` to charge"},
		{"time", "time", "the time `limit` of each task, such as 2h"},
		{"cpus", "cpus", "the `number` of CPUs for each task"},
		{"gpus", "gpus", "the `number` of GPUs for each task"},
		{"memory", "memory", "the `size` of each task's memory, such as 8GB"},
		{"tasks", "tasks", "queue at most this `number` of tasks, and pack the points into them (default 100)"},
		{"throttle", "throttle", "run at most this `number` of tasks at once"},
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
	tasks := stages.Counted(left.Tasks, "task")
	fmt.Fprintf(a.stdout, "%s: %s left on Slurm, in job %s.\n", x.Name(), tasks, strings.Join(left.Jobs, ", "))
	fmt.Fprintln(a.stdout, "Run the same spec again, without --detach, to wait for them and collect the results.")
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
			// Slurm sends SIGTERM before a time limit and again at it. The second must not cut the grace short.
			signal.Notify(make(chan os.Signal, 1), syscall.SIGTERM)
			return runner.RunSlurmTask(command.Context(), arguments[0], array, a.kinds, a.stderr)
		},
	}
}
