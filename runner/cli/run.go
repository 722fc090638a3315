package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/xp/xp/runner"
	"github.com/xp/xp/runner/internal/results"
)

func (a *app) runCommand() *cobra.Command {
	var options runner.Options
	var watch bool
	command := &cobra.Command{
		Use:   "run SPEC...",
		Short: "Run specs, and write a version of their results",
		Long: "Run computes the stages that are not in the cache, at every point of each spec's sweep, and writes a new version\n" +
			"of the results unless the latest one holds the same. A folder stands for every spec below it but _*.yaml.",
		Example: "  xp run experiment.yaml\n  xp run experiment.yaml --set size=12 --set 'seed=[1,2,3]'",
		RunE: func(command *cobra.Command, paths []string) error {
			if watch {
				return a.watch(command.Context(), paths, options)
			}
			experiments, err := a.load(paths, options)
			if err != nil {
				return err
			}
			return a.run(command.Context(), experiments, options.Results)
		},
	}
	specFlags(command, &options)
	jobsFlag(command, &options.Jobs)
	forceFlag(command, &options.Force)
	command.Flags().BoolVar(&watch, "watch", false, "run again whenever a spec or its files change, into one scratch version")
	slurmFlags(command, &options)
	command.Flags().SortFlags = false
	command.MarkFlagsMutuallyExclusive("watch", "detach")
	return command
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
	Detached *runner.Detached   `json:"detached,omitempty"`
	Specs    []runReport        `json:"specs,omitempty"` // where there are several, whose counts the rest adds up
}

func reportOf(o *runner.Outcome) runReport {
	m := o.Manifest
	report := runReport{Name: m.Name, Results: o.Folder, Written: o.Written, Status: m.Status, Points: len(m.Points), Ran: o.Ran, Cached: o.Cached, Failed: o.Failed, Seconds: o.Seconds}
	if len(m.Points) == 1 {
		report.Metrics = m.Points[0].Metrics
	}
	if m.Summary != nil {
		report.Findings = m.Summary.Metrics
	}
	return report
}

func (r *runReport) add(one runReport) {
	r.Written, r.Status, r.Seconds, r.Specs = r.Written || one.Written, r.Status.Worse(one.Status), r.Seconds+one.Seconds, append(r.Specs, one)
	r.Points, r.Ran, r.Cached, r.Failed = r.Points+one.Points, r.Ran+one.Ran, r.Cached+one.Cached, r.Failed+one.Failed
}

func (a *app) run(ctx context.Context, experiments []*runner.Experiment, folder string) (err error) {
	total := runReport{Results: folder, Status: results.OK}
	for i, x := range experiments {
		outcome, err := x.Run(ctx)
		if left, detached := errors.AsType[*runner.Detached](err); detached {
			_, points := x.Size()
			if total.add(runReport{Name: x.Name(), Status: results.OK, Points: points, Detached: left}); !a.json {
				a.printDetached(x, left)
			}
			continue
		}
		if err != nil {
			return err
		}
		total.add(reportOf(outcome))
		if a.printProblems(outcome); !a.json {
			if i > 0 {
				fmt.Fprintln(a.stdout)
			}
			a.printOutcome(outcome)
		}
	}
	if len(total.Specs) == 1 {
		total = total.Specs[0]
	}
	if a.json {
		err = a.printJSON(total)
	}
	if err == nil && total.Status != results.OK {
		err = errShown
	}
	return err
}
