package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/xp/xp/runner"
	"github.com/xp/xp/runner/internal/compare"
	"github.com/xp/xp/runner/internal/spec"
	"github.com/xp/xp/stages"
)

func (a *app) planCommand() *cobra.Command {
	var options runner.Options
	var graph bool
	command := &cobra.Command{
		Use:   "plan SPEC...",
		Short: "Say what a run would compute, and why",
		RunE: func(command *cobra.Command, paths []string) error {
			return a.plan(command.Context(), paths, options, graph)
		},
	}
	specFlags(command, &options)
	jobsFlag(command, &options.Jobs) // so that any run can be planned by changing one word
	forceFlag(command, &options.Force)
	command.Flags().BoolVar(&graph, "graph", false, "print the graph of stages in Mermaid")
	return command
}

func (a *app) plan(ctx context.Context, paths []string, options runner.Options, graph bool) error {
	experiments, err := a.load(paths, options)
	if err != nil {
		return err
	}
	var reports []map[string]any
	for _, x := range experiments {
		forecast, err := x.Forecast(ctx)
		switch {
		case err != nil:
			return err
		case a.json:
			reports = append(reports, map[string]any{"name": x.Name(), "points": len(forecast.Manifest.Points), "up_to_date": forecast.UpToDate, "stages": forecast.Stages})
			if graph {
				reports[len(reports)-1]["graph"] = mermaid(forecast)
			}
		case graph:
			fmt.Fprint(a.stdout, mermaid(forecast))
		default:
			a.printForecast(forecast)
		}
	}
	switch len(reports) {
	case 0:
		return nil
	case 1:
		return a.printJSON(reports[0])
	}
	return a.printJSON(map[string]any{"specs": reports})
}

func (a *app) printForecast(forecast *runner.Forecast) {
	m := forecast.Manifest
	fmt.Fprintf(a.stdout, "%s, %s\n", m.Name, stages.Counted(len(m.Points), "point"))
	var rows [][]string
	work := false
	for _, o := range forecast.Stages {
		why := slices.Concat(o.Errors, o.Reasons)
		if len(o.After) > 0 {
			why = append(why, "after "+strings.Join(o.After, ", "))
		}
		rows = append(rows, []string{verdict(o, len(m.Points) > 1), strings.TrimSuffix(o.Stage+": "+oneLine(strings.Join(why, "; ")), ": ")})
		work = work || o.Run+o.Waiting+len(o.Errors) > 0
	}
	switch a.printTable(rows); {
	case forecast.UpToDate && !work:
		fmt.Fprintln(a.stdout, "Nothing would run, and the latest version is up to date.")
	case !work:
		fmt.Fprintln(a.stdout, "Nothing would run, but a new version would be written.")
	}
}

// verdict says what becomes of a stage. One that waits runs only if what it waits for comes out differently.
func verdict(o *compare.Outlook, withCounts bool) string {
	var parts []string
	words := []string{"fails", "run", "may run", "cached", "left out"}
	for i, count := range []int{len(o.Errors), o.Run, o.Waiting, o.Cached, o.LeftOut} {
		if count > 0 && withCounts && i > 0 {
			parts = append(parts, fmt.Sprint(count, " ", words[i]))
		} else if count > 0 {
			parts = append(parts, words[i])
		}
	}
	return strings.Join(parts, ", ")
}

// mermaid draws the graph of stages. It numbers the nodes, since a stage may be called after one of Mermaid's keywords.
func mermaid(forecast *runner.Forecast) string {
	text := new(strings.Builder)
	fmt.Fprintln(text, "flowchart TD")
	ids := map[string]string{spec.SweepTable: spec.SweepTable + "([sweep])"}
	for i, o := range forecast.Stages {
		ids[o.Stage] = fmt.Sprint("n", i)
		class := ""
		if o.Run+o.Waiting > 0 {
			class = ":::runs"
		}
		fmt.Fprintf(text, "  n%d[\"%s (%s)\"]%s\n", i, o.Stage, o.Use, class)
	}
	for _, stage := range forecast.Manifest.Stages {
		for _, needed := range stage.Needs {
			fmt.Fprintf(text, "  %s --> %s\n", ids[needed], ids[stage.Name])
		}
	}
	fmt.Fprintln(text, "  classDef runs fill:#fde9b8,stroke:#b7791f,color:#000")
	return text.String()
}
