package cli

import (
	"cmp"
	"fmt"
	"path/filepath"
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
	for _, note := range shortened(o.Notes, maxNotes) {
		fmt.Fprintln(a.stderr, "note:", oneLine(note))
	}
	a.printFailures(o.Failures)
}

func (a *app) printFailures(failures []runner.Failure) {
	for _, failure := range failures[:min(len(failures), maxFailures)] {
		a.printFailure(failure)
	}
	if more := len(failures) - maxFailures; more > 0 {
		fmt.Fprintf(a.stderr, "%s in the report\n", stages.Counted(more, "more failure"))
	}
}

func (a *app) printFailure(failure runner.Failure) {
	const indent, named = "      ", 3
	fmt.Fprintln(a.stderr, failure)
	whose := "its"
	switch {
	case failure.Count > 1:
		points := strings.Join(failure.Points[:min(len(failure.Points), named)], "; ")
		if failure.Count > named {
			points += "; …"
		}
		fmt.Fprintf(a.stderr, "%sat %d points: %s\n", indent, failure.Count, points)
		whose = "the first one's"
	case failure.Count == 1:
		fmt.Fprintf(a.stderr, "%sat %s\n", indent, failure.Points[0])
	}
	if failure.LogEnd != "" {
		fmt.Fprintf(a.stderr, "%s%s log ends:\n", indent, whose)
		for line := range strings.Lines(failure.LogEnd) {
			fmt.Fprintln(a.stderr, indent+"  "+strings.TrimSuffix(line, "\n"))
		}
	}
	if failure.Folder != "" {
		fmt.Fprintf(a.stderr, "%s%s folder and log are kept in %s\n", indent, whose, failure.Folder)
	}
}

// describeWork counts a run's stages and seconds.
func describeWork(o *runner.Outcome) string {
	counts := fmt.Sprintf("%d ran, %d cached", o.Ran, o.Cached)
	if o.Failed > 0 {
		counts += fmt.Sprintf(", %d failed", o.Failed)
	}
	return fmt.Sprintf("%s, in %.2f s", counts, o.Seconds)
}

// printOutcome ends with the metrics and the folder.
func (a *app) printOutcome(o *runner.Outcome) {
	fmt.Fprintln(a.stdout, oneLine(cmp.Or(o.Title, o.Name)))
	work := describeWork(o)
	if len(o.Swept) > 0 {
		work = stages.Counted(o.PointCount, "point") + "; " + work
	}
	if o.Folder == "" {
		fmt.Fprintln(a.stdout, work+"; with --only no version is written")
		if o.Best != nil { // so the points have been measured
			a.printMetrics(&o.Results, o.Tables)
		}
		return
	}
	if !o.Written {
		work += "; nothing changed, so nothing was written"
	}
	fmt.Fprintln(a.stdout, work)
	a.printMetrics(&o.Results, o.Tables)
	if o.FailedPoints > 0 && o.PointCount > 1 {
		report := filepath.Join(o.Folder, results.ReportFile)
		fmt.Fprintf(a.stdout, "%d of %d points failed; their errors and logs are in %s\n",
			o.FailedPoints, o.PointCount, report)
	}
	fmt.Fprintln(a.stdout, o.Folder)
}

// printMetrics writes the expectations, metrics and findings, and an empty line.
func (a *app) printMetrics(r *runner.Results, tables stages.Labelled[*stages.Table]) {
	a.printExpectations(r.Expectations)
	fmt.Fprintln(a.stdout)
	if len(r.Swept) == 0 {
		a.printPairs(r.Point(0).Metrics)
	} else {
		a.printSweep(r, tables)
	}
	a.printPairs(r.Findings)
}

func (a *app) printExpectations(tally runner.Tally) {
	var parts []string
	add := func(count int, verdict string) {
		if count > 0 {
			parts = append(parts, fmt.Sprint(count, " ", verdict))
		}
	}
	add(tally.Met, "met")
	add(tally.Unmet, "unmet")
	add(tally.Skipped, "skipped")
	if parts != nil {
		fmt.Fprintln(a.stdout, "expectations:", strings.Join(parts, ", "))
	}
}

func (a *app) printPairs(pairs stages.Labelled[any]) {
	if len(pairs) == 0 {
		return
	}
	var rows [][]string
	for _, pair := range pairs {
		rows = append(rows, []string{pair.Label, showCell(pair.Value)})
	}
	a.printTable(rows)
	fmt.Fprintln(a.stdout)
}
