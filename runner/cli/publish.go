package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/xp/xp/runner"
	"github.com/xp/xp/stages"
)

type publishFlags struct {
	options           runner.Options
	check, run, force bool
	from              string
}

func (a *app) publishCommand() *cobra.Command {
	var flags publishFlags
	command := &cobra.Command{
		Use:   "publish SPEC...",
		Short: "Run specs, and write their figures, tables and numbers into your documents",
		Long: "Publish runs each spec, writes the files under its `publish`, and rewrites the marked places in its " +
			"`documents`.\nIt replaces only what it wrote and nobody has edited since.\n" +
			"Beside the spec it keeps a record, SPEC.published.json, which names the version. Commit that too, " +
			"so that --check can guard a paper in CI.",
		Example: "  xp publish experiment.yaml\n  xp publish --from paper@v7\n" +
			"  xp publish specs --check\n  xp publish specs --check --run",
		RunE: func(command *cobra.Command, paths []string) error {
			return a.publish(command.Context(), paths, flags)
		},
	}
	specFlags(command, &flags.options)
	jobsFlag(command, &flags.options.Jobs)
	set := command.Flags()
	set.BoolVar(&flags.check, "check", false, "only name what is stale; this runs nothing and needs no data")
	set.BoolVar(&flags.run, "run", false, "with --check, run the specs and compare their results with the documents")
	set.BoolVar(&flags.force, "force", false, "also replace what xp did not write, or what has been edited")
	set.StringVar(&flags.from, "from", "", "publish this `version`'s results, and run nothing")

	needsSpecs := command.Args
	command.Args = func(command *cobra.Command, paths []string) error {
		if command.Flags().Changed("from") { // a version knows its spec
			return nil
		}
		return needsSpecs(command, paths)
	}
	return command
}

func (f publishFlags) validate(paths []string) error {
	switch {
	case f.run && !f.check:
		return badCall("--run goes with --check; publishing runs the specs anyway")
	case f.force && f.check:
		return badCall("--force lets xp replace files, and --check writes none")
	case f.from == "" && len(paths) == 0:
		return badCall("--from needs a version, such as paper@v7")
	case f.from != "" && (f.check || f.options.Set != nil):
		return badCall("--from publishes a version as it is, so it goes with neither --check nor --set")
	case f.from != "" && len(paths) > 1:
		return badCall("a version comes from one spec, so --from takes no more than one")
	}
	return nil
}

func (a *app) publish(ctx context.Context, paths []string, flags publishFlags) error {
	if err := flags.validate(paths); err != nil {
		return err
	}
	flags.options.Stages = a.kinds
	publication, err := a.publication(ctx, paths, flags)
	if err != nil {
		return err
	}
	if a.json {
		err = a.printJSON(publication)
	} else {
		a.printPublication(publication)
	}
	if err == nil && len(publication.Stale) > 0 {
		return errShown
	}
	return err
}

// publication publishes or checks, as the flags say.
func (a *app) publication(ctx context.Context, paths []string, flags publishFlags) (*runner.Publication, error) {
	if flags.from != "" {
		return publishVersion(paths, flags)
	}
	files, err := runner.FindPublishing(a.kinds, paths...)
	if err != nil {
		return nil, err
	}
	if flags.check && !flags.run {
		return runner.CheckPublished(files, flags.options)
	}
	experiments, err := a.loadWithDocuments(files, flags.options)
	if err != nil {
		return nil, err
	}
	finish := runner.Publish
	verb := "published"
	if flags.check {
		finish = runner.ComparePublished
		verb = "compared"
	}
	publication, err := finish(ctx, experiments, runner.PublishOptions{Force: flags.force, Ran: a.printPublishedRun})
	if errors.Is(err, runner.ErrRunFailed) {
		const message = "%w, so nothing was %s; mend what failed, or let points fail with allow_failures in the sweep"
		err = fmt.Errorf(message, err, verb)
	}
	return publication, err
}

func publishVersion(paths []string, flags publishFlags) (*runner.Publication, error) {
	version, err := runner.FindVersion(flags.options.Results, flags.from)
	if err != nil {
		return nil, err
	}
	specPath := ""
	if len(paths) > 0 {
		specPath = paths[0]
	}
	return runner.PublishVersion(version, specPath, flags.options.Stages, flags.force)
}

func (a *app) printPublishedRun(o *runner.Outcome) {
	a.printProblems(o)
	if !a.json {
		fmt.Fprintf(a.stdout, "%s: %s; %s\n", o.Name, describeWork(o), o.Folder)
	}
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
	if len(p.Versions) > 0 {
		fmt.Fprintln(a.stdout, "published from", strings.Join(p.Versions, ", "))
	}
}
