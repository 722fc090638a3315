package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/xp/xp/runner"
	"github.com/xp/xp/stages"
)

func (a *app) publishCommand() *cobra.Command {
	var options runner.Options
	var check, run bool
	command := &cobra.Command{
		Use:   "publish SPEC...",
		Short: "Run specs, and write their figures, tables and numbers into your documents",
		Long: "Publish runs each spec, writes the files under its `publish`, and rewrites the marked places in its `documents`.\n" +
			"Beside the spec it keeps a record, SPEC.published.json; commit that too, so that --check can guard a paper in CI.",
		Example: "  xp publish experiment.yaml\n  xp publish specs --check\n  xp publish specs --check --run",
		RunE: func(command *cobra.Command, paths []string) error {
			return a.publish(command.Context(), paths, options, check, run)
		},
	}
	specFlags(command, &options)
	jobsFlag(command, &options.Jobs)
	command.Flags().BoolVar(&check, "check", false, "only name what is stale; this runs nothing and needs no data")
	command.Flags().BoolVar(&run, "run", false, "with --check, run the specs and compare their results with the documents")
	return command
}

func (a *app) publish(ctx context.Context, paths []string, options runner.Options, check, run bool) error {
	if run && !check {
		return badCall("--run goes with --check; publishing always runs the specs")
	}
	files, err := runner.FindPublishing(a.kinds, paths...)
	if err != nil {
		return err
	}
	var publication *runner.Publication
	if options.Stages = a.kinds; check && !run {
		publication, err = runner.CheckPublished(files, options)
	} else {
		publication, err = a.runAndPublish(ctx, files, options, check)
	}
	switch {
	case err != nil:
		return err
	case a.json:
		err = a.printJSON(publication)
	default:
		a.printPublication(publication)
	}
	if err == nil && len(publication.Stale) > 0 {
		err = errShown
	}
	return err
}

func (a *app) runAndPublish(ctx context.Context, files []string, options runner.Options, check bool) (*runner.Publication, error) {
	experiments, err := a.loadWithDocuments(files, options)
	if err != nil {
		return nil, err
	}
	finish, undone := runner.Publish, "published"
	if check {
		finish, undone = runner.ComparePublished, "compared"
	}
	publication, err := finish(ctx, experiments, func(o *runner.Outcome) {
		if a.printProblems(o); !a.json {
			fmt.Fprintf(a.stdout, "%s: %s; %s\n", o.Manifest.Name, effort(o), o.Folder)
		}
	})
	if errors.Is(err, runner.ErrRunFailed) {
		err = fmt.Errorf("%w, so nothing was %s", err, undone)
	}
	return publication, err
}

// loadWithDocuments is load that also checks what the specs publish, and the markers in their documents.
func (a *app) loadWithDocuments(paths []string, options runner.Options) ([]*runner.Experiment, error) {
	options.Documents = true
	experiments, err := a.load(paths, options)
	if err != nil {
		return nil, err
	}
	notes, err := runner.CheckTogether(experiments)
	for _, note := range notes {
		fmt.Fprintln(a.stderr, "note:", note)
	}
	return experiments, err
}

func (a *app) printPublication(p *runner.Publication) {
	for _, path := range p.Written {
		fmt.Fprintln(a.stdout, "wrote", path)
	}
	for _, stale := range p.Stale {
		fmt.Fprintf(a.stdout, "%s: stale: %s\n", stale.Place, oneLine(stale.Reason))
	}
	items := stages.Counted(p.Files, "file") + " and " + stages.Counted(p.Markers, "marker")
	if len(p.Stale) > 0 {
		fmt.Fprintf(a.stdout, "checked %s; `xp publish` brings them up to date\n", items)
	} else {
		fmt.Fprintln(a.stdout, items, "are up to date")
	}
}
