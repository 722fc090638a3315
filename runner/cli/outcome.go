package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/xp/xp/runner"
	"github.com/xp/xp/runner/internal/results"
	"github.com/xp/xp/stages"
)

// The most that a run prints of each kind; the results folder has all.
const (
	maxFailures = 10
	maxNotes    = 10
	maxRows     = 40
)

// printProblems writes a run's notes and failures to standard error.
func (a *app) printProblems(o *runner.Outcome) {
	for _, note := range shortened(o.Manifest.Notes(), maxNotes) {
		fmt.Fprintln(a.stderr, "note:", oneLine(note))
	}
	a.printFailures(o.Failures)
}

func (a *app) printFailures(failures []runner.Failure) {
	for _, failure := range failures[:min(len(failures), maxFailures)] {
		fmt.Fprintln(a.stderr, failure.Error)
		if slices.Sort(failure.Points); len(failure.Points) > 0 {
			fmt.Fprintln(a.stderr, "      at", strings.Join(shortened(failure.Points, 3), "; "))
		}
	}
	if more := len(failures) - maxFailures; more > 0 {
		fmt.Fprintf(a.stderr, "%s in the report\n", stages.Counted(more, "more failure"))
	}
}

// effort counts a run's stages and seconds.
func effort(o *runner.Outcome) string {
	counts := fmt.Sprintf("%d ran, %d cached", o.Ran, o.Cached)
	if o.Failed > 0 {
		counts += fmt.Sprintf(", %d failed", o.Failed)
	}
	return fmt.Sprintf("%s, in %.2f s", counts, o.Seconds)
}

// printOutcome ends with the metrics and the folder.
func (a *app) printOutcome(o *runner.Outcome) {
	m := o.Manifest
	fmt.Fprintln(a.stdout, oneLine(cmp.Or(m.Title, m.Name)))
	work := effort(o)
	if len(m.Swept) > 0 {
		work = stages.Counted(len(m.Points), "point") + "; " + work
	}
	if !o.Written {
		work += "; nothing changed, so nothing was written"
	}
	fmt.Fprintln(a.stdout, work)
	a.printMetrics(m)
	fmt.Fprintln(a.stdout, o.Folder)
}

// printMetrics writes a manifest's expectations, metrics and findings, and an empty line.
func (a *app) printMetrics(m *runner.Manifest) {
	verdicts := map[results.Verdict]int{}
	for _, point := range m.AllPoints() {
		for _, expectation := range point.Expectations {
			verdicts[expectation.Verdict]++
		}
	}
	var parts []string
	for _, verdict := range []results.Verdict{results.Met, results.NotMet, results.Skipped} {
		if verdicts[verdict] > 0 {
			parts = append(parts, fmt.Sprint(verdicts[verdict], " ", verdict))
		}
	}
	if parts != nil {
		fmt.Fprintln(a.stdout, "expectations:", strings.Join(parts, ", "))
	}
	fmt.Fprintln(a.stdout)
	if len(m.Swept) == 0 {
		a.printPairs(m.Points[0].Metrics)
	} else if len(m.Points[0].Metrics) > 0 || m.Status != results.OK {
		a.printPoints(m)
	}
	if m.Summary != nil {
		a.printPairs(m.Summary.Metrics)
	}
}

func (a *app) printPairs(pairs results.Pairs[any]) {
	var rows [][]string
	for _, pair := range pairs {
		rows = append(rows, []string{pair.Label, showCell(pair.Value)})
	}
	if a.printTable(rows); rows != nil {
		fmt.Fprintln(a.stdout)
	}
}

func (a *app) printPoints(m *runner.Manifest) {
	header := slices.Concat(m.Swept, stages.Labelled[any](m.Points[0].Metrics).Labels(), []string{""})
	rows := [][]string{header}
	for _, point := range m.Points[:min(len(m.Points), maxRows)] {
		var row []string
		for _, pair := range slices.Concat(point.Params[:len(m.Swept)], point.Metrics) {
			row = append(row, showCell(pair.Value))
		}
		if point.Status != results.OK {
			row = append(row, string(point.Status))
		}
		rows = append(rows, row)
	}
	if a.printTable(rows); len(m.Points) > maxRows {
		fmt.Fprintf(a.stdout, "  … and %d more in %s\n", len(m.Points)-maxRows, results.MetricsFile)
	}
	fmt.Fprintln(a.stdout)
}
