package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/xp/xp/runner"
)

func (a *app) verifyCommand() *cobra.Command {
	var options runner.Options
	var tolerance float64
	command := &cobra.Command{
		Use:   "verify NAME[@VERSION]",
		Short: "Check a version's files, run it again without the cache, and compare",
		Args:  versionCount(1),
		RunE: func(command *cobra.Command, names []string) error {
			return a.verify(command.Context(), names[0], tolerance, options)
		},
	}
	versionArguments(command, &options.Results)
	jobsFlag(command, &options.Jobs)
	command.Flags().Float64Var(&tolerance, "tolerance", 0,
		"the relative `difference` that floats may have, such as 1e-6")
	return command
}

func (a *app) verify(ctx context.Context, name string, tolerance float64, options runner.Options) error {
	if !(tolerance >= 0 && tolerance < 1) { // written so that NaN is refused too
		return badCall("--tolerance is a relative difference from 0 to below 1, such as 1e-6")
	}
	version, err := runner.FindVersion(options.Results, name)
	if err != nil {
		return err
	}
	options.Stages = a.kinds
	options.Watch = a.showProgress
	v, err := runner.Verify(ctx, version.Folder, tolerance, options)
	if err != nil {
		return err
	}
	if !v.OK() {
		a.printFailures(v.Failures)
	}
	if a.json {
		err = a.printJSON(struct {
			OK bool `json:"ok"`
			*runner.Verification
		}{v.OK(), v})
	} else {
		a.printVerification(version.Name, tolerance, v)
	}
	if err == nil && !v.OK() {
		return errShown
	}
	return err
}

func (a *app) printVerification(name string, tolerance float64, v *runner.Verification) {
	switch {
	case v.Rerun == nil:
		fmt.Fprintf(a.stdout, "%s cannot be verified, so it was not run again.\n", name)
		a.printSection("files of the version", v.Damage)
		a.printSection("data that it read", v.ChangedData)
		return
	case v.OK():
		same := "the same outputs"
		if tolerance > 0 {
			same = fmt.Sprintf("the same numbers, within %g", tolerance)
		}
		const message = "%s is verified: its %d files are as they were written, and a run without the cache gave %s.\n"
		fmt.Fprintf(a.stdout, message, name, v.Files, same)
	case v.Repeats():
		const message = "%s is whole, but it is of a run that failed, and a run without the cache failed there too.\n"
		fmt.Fprintf(a.stdout, message, name)
	default:
		fmt.Fprintf(a.stdout, "%s is whole, but a run without the cache gave other results.\n", name)
		if v.Status == runner.Failed {
			fmt.Fprintln(a.stdout, "It is of a run that failed.")
		}
		a.printDiff(v.Rerun)
	}
	a.printSection("not compared, since their bytes differ and xp cannot read numbers from them", v.Rerun.Uncompared)
}
