package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/xp/xp/runner"
	"github.com/xp/xp/runner/internal/results"
)

func (a *app) runCommand() *cobra.Command {
	var options runner.Options
	var watch, stream bool
	command := &cobra.Command{
		Use:   "run SPEC...",
		Short: "Run specs, and write a version of their results",
		Long: "Run computes the stages that are not in the cache, at every point of each spec's sweep, " +
			"and writes a new version\n" +
			"of the results unless the latest one holds the same. A folder stands for every spec below it but _*.yaml.",
		Example: "  xp run experiment.yaml\n  xp run experiment.yaml --set size=12 --set 'seed=[1,2,3]'",
		RunE: func(command *cobra.Command, paths []string) error {
			if stream {
				options.Stream = a.streamLine
			}
			if watch {
				return a.watch(command.Context(), paths, options)
			}
			experiments, err := a.load(paths, options)
			if err != nil {
				return err
			}
			return a.run(command.Context(), experiments, options.Results, func(*runner.Outcome) {})
		},
	}
	specFlags(command, &options)
	jobsFlag(command, &options.Jobs)
	forceFlag(command, &options.Force)
	command.Flags().StringSliceVar(&options.Only, "only", nil,
		"run just this `stage` and what it needs, and write no version")
	command.Flags().StringSliceVar(&options.Resume, "resume", nil,
		"let this `stage` go on from its checkpoint although its code has changed")
	command.Flags().BoolVar(&stream, "stream", false, "show what commands print as it comes")
	command.Flags().BoolVar(&watch, "watch", false,
		"run again whenever a spec or its files change, into one scratch version")
	slurmFlags(command, &options)
	command.Flags().SortFlags = false
	command.MarkFlagsMutuallyExclusive("watch", "detach")
	return command
}

func (a *app) streamLine(stage, point, line string) {
	a.printAboveProgress(strings.TrimSpace(stage+" "+point) + " | " + line)
}

// runReport is what run --json prints.
type runReport struct {
	Name     string             `json:"name,omitempty"`
	Results  string             `json:"results"`
	Written  bool               `json:"written"`
	Status   results.Status     `json:"status"`
	Points   int                `json:"points"`
	Ran      int                `json:"ran"`
	Cached   int                `json:"cached"`
	Failed   int                `json:"failed"`
	Seconds  float64            `json:"seconds"`
	Metrics  results.Pairs[any] `json:"metrics,omitempty"` // of a spec with one point
	Findings results.Pairs[any] `json:"findings,omitempty"`
	Best     *results.Best      `json:"best,omitempty"`
	Detached *runner.Detached   `json:"detached,omitempty"`
	Specs    []runReport        `json:"specs,omitempty"` // if there are several; the other fields are then totals
}

func reportOf(o *runner.Outcome) runReport {
	report := runReport{
		Name:     o.Name,
		Results:  o.Folder,
		Written:  o.Written,
		Status:   results.Status(o.Status),
		Points:   o.PointCount,
		Ran:      o.Ran,
		Cached:   o.Cached,
		Failed:   o.Failed,
		Seconds:  o.Seconds,
		Findings: results.Pairs[any](o.Findings),
	}
	if o.Best != nil {
		report.Best = bestReport(o.Best, len(o.Settings()))
	}
	if o.PointCount == 1 {
		report.Metrics = results.Pairs[any](o.Point(0).Metrics)
	}
	return report
}

func (r *runReport) add(one runReport) {
	r.Specs = append(r.Specs, one)
	r.Written = r.Written || one.Written
	r.Status = r.Status.Worse(one.Status)
	r.Points += one.Points
	r.Ran += one.Ran
	r.Cached += one.Cached
	r.Failed += one.Failed
	r.Seconds += one.Seconds
}

// run runs specs one after another, and prints what each came to. It also calls onOutcome with each outcome.
func (a *app) run(
	ctx context.Context, experiments []*runner.Experiment, folder string, onOutcome func(*runner.Outcome),
) error {
	total := runReport{Results: folder, Status: results.OK}
	for i, x := range experiments {
		report, err := a.runOne(ctx, x, i == 0, onOutcome)
		if err != nil {
			return err
		}
		total.add(report)
	}
	if len(total.Specs) == 1 {
		total = total.Specs[0]
	}
	if a.json {
		if err := a.printJSON(total); err != nil {
			return err
		}
	}
	if total.Status != results.OK {
		return errShown
	}
	return nil
}

func (a *app) runOne(
	ctx context.Context, x *runner.Experiment, isFirst bool, onOutcome func(*runner.Outcome),
) (runReport, error) {
	outcome, err := x.Run(ctx)
	if detached, ok := errors.AsType[*runner.Detached](err); ok {
		if !a.json {
			a.printDetached(x, detached)
		}
		_, points := x.Size()
		return runReport{Name: x.Name(), Status: results.OK, Points: points, Detached: detached}, nil
	}
	if err != nil {
		return runReport{}, err
	}
	onOutcome(outcome)
	a.printProblems(outcome)
	if !a.json {
		if !isFirst {
			fmt.Fprintln(a.stdout)
		}
		a.printOutcome(outcome)
	}
	return reportOf(outcome), nil
}
