package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/xp/xp/runner"
	"github.com/xp/xp/stages"
)

func (a *app) acceptCommand() *cobra.Command {
	var options runner.Options
	var from string
	var unfinished bool
	command := &cobra.Command{
		Use:   "accept SPEC [STAGE...]",
		Short: "Keep a version's results of commands, although their code or libraries have changed",
		Long: "Accept takes the latest version's results as valid for the spec as it now stands: " +
			"after a comment in a script,\n" +
			"an upgrade, or on a co-author's machine. It lists what differs, " +
			"and refuses where parameters or data do.\n" +
			"With --unfinished it takes the finished points of an interrupted run instead.\n" +
			"Later versions say what was accepted, and `xp verify` computes it afresh.",
		Example: "  xp accept experiment.yaml\n  xp accept experiment.yaml train --from v3",
		RunE: func(command *cobra.Command, arguments []string) error {
			return a.accept(command.Context(), arguments[0], arguments[1:], from, unfinished, options)
		},
	}
	specFlags(command, &options)
	jobsFlag(command, &options.Jobs)
	command.Flags().StringVar(&from, "from", "", "the `version` to take results from (default: the latest)")
	command.Flags().BoolVar(&unfinished, "unfinished", false, "take the results of runs that wrote no version")
	command.MarkFlagsMutuallyExclusive("from", "unfinished")
	return command
}

func (a *app) accept(
	ctx context.Context, path string, stageNames []string, from string, unfinished bool, options runner.Options,
) error {
	x, err := a.loadOne(path, options)
	if err != nil {
		return err
	}
	source := runner.AcceptFrom{Unfinished: unfinished}
	if from != "" {
		source.Version, err = runner.FindVersion(options.Results, versionOf(x.Name(), from))
		if err != nil {
			return err
		}
	}
	acceptance, err := x.Accept(ctx, source, stageNames)
	if err != nil {
		return err
	}
	if a.json {
		err = a.printJSON(acceptance)
	} else {
		a.printAcceptance(acceptance)
		if acceptance.Blocked {
			fmt.Fprintln(a.stdout, "\nA stage that waits for a command which has to run cannot be accepted yet.\n"+
				"Run that command with `xp run --only STAGE`, and then accept again.")
		}
	}
	if err == nil && len(acceptance.Refused) > 0 {
		return errShown
	}
	return err
}

// versionOf completes what the user gave for one of a spec's versions: v2, a tag, or a whole reference.
func versionOf(name, given string) string {
	if given[0] != '@' && strings.ContainsAny(given, `@/\`) {
		return given
	}
	return name + "@" + strings.TrimPrefix(given, "@")
}

func (a *app) printAcceptance(acceptance *runner.Acceptance) {
	if len(acceptance.Accepted)+len(acceptance.Refused) == 0 {
		fmt.Fprintln(a.stdout, "There is nothing to accept: no such command would run for a change of its own.")
		return
	}
	fmt.Fprintf(a.stdout, "From %s:\n", acceptance.From)
	for _, stage := range acceptance.Accepted {
		heading := fmt.Sprintf("accepted %s of %s, although", stages.Counted(stage.Count, "result"), stage.Stage)
		a.printSection(heading, stage.Differences)
	}
	for _, stage := range acceptance.Refused {
		heading := fmt.Sprintf("refused %s of %s, because", stages.Counted(stage.Count, "result"), stage.Stage)
		a.printSection(heading, stage.Differences)
	}
}
