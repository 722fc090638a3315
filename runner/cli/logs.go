package cli

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/xp/xp/runner"
	"github.com/xp/xp/runner/internal/machine"
)

func (a *app) logsCommand() *cobra.Command {
	var options runner.Options
	var query runner.LogQuery
	var follow bool
	command := &cobra.Command{
		Use:   "logs SPEC [STAGE]",
		Short: "Print what commands have printed, while they run or afterwards",
		Long: "Logs prints the logs of the run that is going on, here or on Slurm. If there is none, " +
			"it prints the latest version's,\n" +
			"and those of commands that have been interrupted since. NAME@v2 in place of SPEC gives that version's.",
		Example: "  xp logs experiment.yaml train --at seed=1 -f\n  xp logs experiment@v3",
		Args:    argumentCount(1, 2),
		RunE: func(command *cobra.Command, arguments []string) error {
			if follow && a.json {
				return badCall("--json prints one object, so it cannot follow a log")
			}
			options.Stages = a.kinds
			query.Spec = arguments[0]
			if len(arguments) > 1 {
				query.Stage = arguments[1]
			}
			found, err := runner.FindLogs(command.Context(), query, options)
			switch {
			case err != nil:
				return err
			case follow && found.MayGrow:
				return a.followLogs(command.Context(), found, query, options)
			case len(found.Found) == 0:
				return errors.New("the run has no such log yet; -f waits for it")
			}
			return a.printLogs(found.Found)
		},
	}
	atFlag(command, &query.At)
	command.Flags().BoolVarP(&follow, "follow", "f", false,
		"go on printing until the run ends, one command after another")
	resultsFlag(command, &options.Results)
	cacheFlag(command, &options.Cache)
	return command
}

func atFlag(command *cobra.Command, at *runner.Selection) {
	command.Flags().StringArrayVar((*[]string)(at), "at", nil, "pick points of the sweep, as `name=value`")
}

// announce goes to standard error, so that standard output has the logs alone.
func (a *app) announce(log runner.Log) {
	fmt.Fprintf(a.stderr, "==> %s (%s)\n", oneLine(stageAt(log.Stage, log.Point)), log.Origin)
}

func (a *app) printLogs(logs []runner.Log) error {
	var objects []jsonObject
	for _, log := range logs {
		text, err := log.Read()
		if err != nil {
			return err
		}
		if a.json {
			objects = append(objects, jsonObject{
				"stage":  log.Stage,
				"point":  log.Point,
				"origin": log.Origin,
				"text":   string(text),
			})
			continue
		}
		a.announce(log)
		if len(text) > 0 && !bytes.HasSuffix(text, []byte("\n")) {
			text = append(text, '\n')
		}
		if _, err := a.stdout.Write(text); err != nil {
			return err
		}
	}
	if a.json {
		return a.printJSON(jsonObject{"logs": objects})
	}
	return nil
}

// followLogs follows one running command after another, the oldest first, for as long as the run goes on.
func (a *app) followLogs(ctx context.Context, found *runner.Logs, query runner.LogQuery, options runner.Options) error {
	var err error
	followed := false
	pause := 200 * time.Millisecond
	for found.MayGrow {
		if i := slices.IndexFunc(found.Found, runner.Log.IsRunning); i >= 0 {
			followed = true
			a.announce(found.Found[i])
			err = found.Found[i].Follow(ctx, a.stdout)
		} else {
			err = machine.Sleep(ctx, pause)
			pause = min(pause*5/4, 10*time.Second) // each look may ask a cluster's controller
		}
		if err != nil {
			return err
		}
		found, err = runner.FindLogs(ctx, query, options)
		if _, noLog := errors.AsType[*runner.NoLogError](err); noLog && followed {
			return nil // the run has ended, and left no log
		}
		if err != nil {
			return err
		}
	}
	if followed {
		return nil
	}
	return a.printLogs(found.Found)
}
