package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/xp/xp/runner"
	"github.com/xp/xp/runner/internal/results"
)

func (a *app) statusCommand() *cobra.Command {
	var options runner.Options
	command := &cobra.Command{
		Use:   "status [SPEC]",
		Short: "Show what is running, here or on Slurm, and the metrics so far",
		Long: "Status shows the runs that use the cache, of one spec or of all: what each is doing, " +
			"and the metrics of the\n" +
			"points that have finished. It also lists the folders that failed or interrupted commands have left.",
		Args: cobra.MaximumNArgs(1),
		RunE: func(command *cobra.Command, arguments []string) error {
			return a.status(command.Context(), arguments, options)
		},
	}
	resultsFlag(command, &options.Results)
	cacheFlag(command, &options.Cache)
	return command
}

func (a *app) status(ctx context.Context, arguments []string, options runner.Options) (err error) {
	var specFile string
	if len(arguments) > 0 {
		specFile, err = runner.SpecFile(options.Results, arguments[0])
		if err != nil {
			return err
		}
	}
	options.Stages = a.kinds
	survey, err := runner.TakeSurvey(ctx, specFile, options)
	if err != nil {
		return err
	}
	if a.json {
		return a.printJSON(surveyAsJSON(survey))
	}
	if len(survey.Running) == 0 {
		fmt.Fprint(a.stdout, "Nothing is running.\n\n")
	}
	for _, run := range survey.Running {
		a.printRunning(run)
	}
	a.printStopped(survey.Stopped)
	return nil
}

func (a *app) printRunning(run *runner.Running) {
	elapsed := time.Since(run.Started).Round(time.Second)
	heading := strings.Join(append([]string{run.Name}, run.Overrides...), " ")
	if run.On == runner.Slurm {
		heading += fmt.Sprintf(": submitted to Slurm %v ago", elapsed)
	} else {
		heading += fmt.Sprintf(": running for %v on %s, as process %d", elapsed, run.Host, run.PID)
	}
	fmt.Fprintln(a.stdout, oneLine(heading))
	facts := factsOf(run.Progress)
	if run.Idle {
		const text = "no task is at work; `%s run %s` takes it from here"
		facts = append(facts, fmt.Sprintf(text, program(), shortPath(run.Spec)))
	}
	if facts != nil {
		fmt.Fprintln(a.stdout, strings.Join(facts, "; "))
	}
	fmt.Fprintln(a.stdout)

	var rows [][]string
	for _, activity := range run.Progress.Running {
		rows = append(rows, activityRow(activity))
	}
	a.printSomeRows(rows, maxRows)
	a.printFinished(run)
}

// printFinished leaves out the earliest points of many, since the user has seen those before.
func (a *app) printFinished(run *runner.Running) {
	if len(run.Finished) == 0 {
		return
	}
	hidden := max(0, len(run.Finished)-maxRows)
	shown := run.Finished[hidden:]
	rows := [][]string{slices.Concat(run.Swept, shown[0].Metrics.Labels(), []string{""})}
	for _, point := range shown {
		rows = append(rows, pointRow(point, len(run.Swept)))
	}
	a.printTable(rows)
	if hidden > 0 {
		fmt.Fprintf(a.stdout, "  … and %d before these, which --json has\n", hidden)
	}
	fmt.Fprintln(a.stdout)
}

func (a *app) printStopped(all []runner.Stopped) {
	if len(all) == 0 {
		return
	}
	fmt.Fprintln(a.stdout, "These commands failed or were interrupted, and their folders are kept:")
	var rows [][]string
	for _, stopped := range all {
		checkpoint := ""
		if stopped.HasCheckpoint {
			checkpoint = "has a checkpoint"
		}
		when := stopped.When.Local().Format(minuteLayout)
		stage := stageAt(stopped.Stage, stopped.Point)
		rows = append(rows, []string{shortPath(stopped.Spec), stage, when, stopped.Path, checkpoint})
	}
	a.printSomeRows(rows, maxFailures)
}

func (a *app) printSomeRows(rows [][]string, most int) {
	for _, line := range shortened(tableLines(rows), most) {
		fmt.Fprintln(a.stdout, line)
	}
	if len(rows) > 0 {
		fmt.Fprintln(a.stdout)
	}
}

func surveyAsJSON(survey *runner.Survey) jsonObject {
	runs, stopped := []jsonObject{}, []jsonObject{}
	for _, run := range survey.Running {
		runs = append(runs, runningAsJSON(run))
	}
	for _, each := range survey.Stopped {
		stopped = append(stopped, jsonObject{
			"spec":       each.Spec,
			"stage":      each.Stage,
			"point":      each.Point,
			"folder":     each.Path,
			"when":       each.When,
			"checkpoint": each.HasCheckpoint,
		})
	}
	return jsonObject{"runs": runs, "stopped": stopped}
}

func runningAsJSON(run *runner.Running) jsonObject {
	running, finished := []jsonObject{}, []jsonObject{}
	for _, activity := range run.Progress.Running {
		running = append(running, jsonObject{
			"stage":     activity.Stage,
			"point":     activity.Point,
			"started":   activity.Started,
			"log":       activity.Log,
			"last_line": activity.LastLine,
		})
	}
	for _, point := range run.Finished {
		finished = append(finished, jsonObject{
			"label":   point.Label,
			"status":  point.Status,
			"params":  results.Pairs[any](point.Params),
			"metrics": results.Pairs[any](point.Metrics),
		})
	}
	return jsonObject{
		"name":     run.Name,
		"spec":     run.Spec,
		"on":       run.On,
		"started":  run.Started,
		"points":   run.Progress.Points,
		"queued":   run.Progress.Queued,
		"running":  running,
		"finished": finished,
	}
}
