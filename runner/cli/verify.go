package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/xp/xp/runner"
)

func (a *app) verifyCommand() *cobra.Command {
	var options runner.Options
	command := &cobra.Command{
		Use:   "verify NAME[@VERSION]",
		Short: "Check a version's files, run it again without the cache, and compare",
		Args:  versionCount(1),
		RunE: func(command *cobra.Command, names []string) error {
			return a.verify(command.Context(), names[0], options)
		},
	}
	versionArguments(command, &options.Results)
	jobsFlag(command, &options.Jobs)
	return command
}

func (a *app) verify(ctx context.Context, name string, options runner.Options) error {
	version, err := findVersion(options.Results, name)
	if err != nil {
		return err
	}
	options.Stages, options.Watch = a.kinds, a.showProgress
	v, err := runner.Verify(ctx, string(version), options)
	if err != nil {
		return err
	}
	if !v.OK() {
		a.printFailures(v.Failures)
	}
	switch {
	case a.json:
		err = a.printJSON(struct {
			OK bool `json:"ok"`
			*runner.Verification
		}{v.OK(), v})
	case v.OK():
		fmt.Fprintf(a.stdout, "%s is verified: its %d files are as they were written, and a run without the cache gave the same outputs.\n", version.Name(), v.Files)
	case v.Rerun == nil:
		fmt.Fprintf(a.stdout, "%s cannot be verified, so it was not run again.\n", version.Name())
		a.printSection("files of the version", v.Damage)
		a.printSection("data that it read", v.ChangedData)
	default:
		fmt.Fprintf(a.stdout, "%s is whole, but a run without the cache gave other results.\n", version.Name())
		a.printDiff(v.Rerun)
	}
	if err == nil && !v.OK() {
		err = errShown
	}
	return err
}
