package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/xp/xp/runner"
)

func (a *app) shellCommand() *cobra.Command {
	var options runner.Options
	visit := runner.Visit{Stdin: os.Stdin, Stdout: a.stdout, Stderr: a.stderr}
	command := &cobra.Command{
		Use:   "shell SPEC STAGE [-- COMMAND]",
		Short: "Open a shell in a command's folder, where a debugger works",
		Long: "Shell computes what a command needs, and opens a shell in a fresh folder with its files, " +
			"inputs and variables.\n" +
			"Nothing that is done there is cached or kept.\n" +
			"In a sweep it takes the first point that --at picks, and at which the stage runs.",
		Example: "  xp shell experiment.yaml train --at seed=1\n" +
			"  xp shell experiment.yaml train -- 'python3 -m pdb train.py --rate \"$rate\"'",
		RunE: func(command *cobra.Command, arguments []string) error {
			visit.Stage = arguments[1]
			visit.Command = arguments[2:]
			return a.shell(command.Context(), arguments[0], visit, options)
		},
	}
	atFlag(command, &visit.At)
	specFlags(command, &options)
	jobsFlag(command, &options.Jobs)
	command.Args = func(command *cobra.Command, arguments []string) error {
		if dash := command.ArgsLenAtDash(); dash >= 0 {
			arguments = arguments[:dash]
		}
		return argumentCount(2, 2)(command, arguments)
	}
	return command
}

func (a *app) shell(ctx context.Context, path string, visit runner.Visit, options runner.Options) error {
	x, err := a.loadOne(path, options)
	if err != nil {
		return err
	}
	// Ctrl-C ends the work that comes first. During the visit it belongs to the user's program, as to a debugger.
	visiting, end := context.WithCancel(context.WithoutCancel(ctx))
	defer end()
	stopEndingAtCtrlC := context.AfterFunc(ctx, end)
	visit.Begins = func(point string) {
		stopEndingAtCtrlC()
		signal.Notify(make(chan os.Signal, 1), os.Interrupt) // so that Ctrl-C does not kill xp itself
		terminated, _ := signal.NotifyContext(visiting, syscall.SIGTERM, syscall.SIGHUP)
		context.AfterFunc(terminated, end)
		if point != "" {
			fmt.Fprintln(a.stderr, oneLine(stageAt(visit.Stage, point)))
		}
	}

	err = x.Shell(visiting, visit)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return exitStatus(max(exit.ExitCode(), exitFailed))
	}
	if failed, ok := errors.AsType[*runner.VisitFailed](err); ok {
		a.printFailures(failed.Failures)
	}
	return err
}
