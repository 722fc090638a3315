package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/xp/xp/runner"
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

// planReport is what plan --json prints.
type planReport struct {
	*runner.Forecast
	Graph string `json:"graph,omitempty"`
}

func (a *app) plan(ctx context.Context, paths []string, options runner.Options, graph bool) error {
	experiments, err := a.load(paths, options)
	if err != nil {
		return err
	}
	var reports []planReport
	for _, x := range experiments {
		forecast, err := x.Forecast(ctx)
		if err != nil {
			return err
		}
		report := planReport{Forecast: forecast}
		if graph {
			report.Graph = mermaid(forecast)
		}
		switch {
		case a.json:
			reports = append(reports, report)
		case graph:
			fmt.Fprint(a.stdout, report.Graph)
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
	fmt.Fprintf(a.stdout, "%s, %s\n", forecast.Name, stages.Counted(forecast.Points, "point"))
	var rows [][]string
	var seconds, maySeconds float64
	hasWork := false
	for _, o := range forecast.Stages {
		line := o.Stage
		if why := whyOf(o); why != "" {
			line += ": " + oneLine(why)
		}
		rows = append(rows, []string{verdict(o, forecast.Points > 1), line})
		hasWork = hasWork || o.Run+o.Waiting+len(o.Errors) > 0
		seconds += o.Seconds
		maySeconds += o.MaySeconds
	}
	a.printTable(rows)
	if forecast.Unproposed > 0 {
		unproposed := stages.Counted(forecast.Unproposed, "more point")
		fmt.Fprintf(a.stdout, "A search proposes %s as results come.\n", unproposed)
	}
	switch {
	case !hasWork && forecast.UpToDate:
		fmt.Fprintln(a.stdout, "Nothing would run, and the latest version is up to date.")
	case !hasWork:
		fmt.Fprintln(a.stdout, "Nothing would run, but a new version would be written.")
	case seconds+maySeconds >= 1:
		a.printEstimate(seconds, maySeconds)
	}
}

func whyOf(o runner.Outlook) string {
	why := slices.Concat(o.Errors, o.Reasons)
	if len(o.After) > 0 {
		why = append(why, "after "+strings.Join(o.After, ", "))
	}
	return strings.Join(why, "; ")
}

func (a *app) printEstimate(seconds, maySeconds float64) {
	estimate := showSeconds(seconds)
	if most := showSeconds(seconds + maySeconds); most != estimate {
		estimate += " to " + most
	}
	fmt.Fprintf(a.stdout, "By earlier runs that is about %s of work, if the stages run one at a time.\n", estimate)
}

// verdict says what becomes of a stage. One that "may run" does so only if what it waits for comes out differently.
func verdict(o runner.Outlook, withCounts bool) string {
	var parts []string
	if len(o.Errors) > 0 {
		parts = append(parts, "fails")
	}
	add := func(count int, word string) {
		if count > 0 && withCounts {
			parts = append(parts, fmt.Sprint(count, " ", word))
		} else if count > 0 {
			parts = append(parts, word)
		}
	}
	add(o.Run, "run")
	add(o.Waiting, "may run")
	add(o.Cached, "cached")
	add(o.LeftOut, "left out")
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
	for _, o := range forecast.Stages {
		for _, needed := range forecast.Needs[o.Stage] {
			fmt.Fprintf(text, "  %s --> %s\n", ids[needed], ids[o.Stage])
		}
	}
	fmt.Fprintln(text, "  classDef runs fill:#fde9b8,stroke:#b7791f,color:#000")
	return text.String()
}
