package cli

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/xp/xp/runner"
	"github.com/xp/xp/runner/diff"
	"github.com/xp/xp/runner/internal/results"
	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/driver"
)

func (a *app) diffCommand() *cobra.Command {
	var folder string
	command := &cobra.Command{
		Use:   "diff [NAME@VERSION] NAME[@VERSION]",
		Short: "Say what differs between two versions, and which stage caused it",
		Long:  "Diff compares two versions. Given one, it compares that with the version before it.",
		Example: "  xp diff square-regions@v1 square-regions@v2\n" +
			"  xp diff square-regions@v1 v2\n" +
			"  xp diff square-regions",
		Args: versionCount(2),
		RunE: func(_ *cobra.Command, names []string) error { return a.diff(folder, names) },
	}
	versionArguments(command, &folder)
	return command
}

// versionAlone is a second argument that takes its name from the first.
var versionAlone = driver.LazyRegexp(`^(@.+|v\d+)$`)

func (a *app) diff(folder string, names []string) error {
	before, after, err := versionsToCompare(folder, names)
	if err != nil {
		return err
	}
	found, err := runner.Compare(before, after)
	if err != nil {
		return err
	}
	if a.json {
		return a.printJSON(found)
	}
	fmt.Fprintf(a.stdout, "%s → %s\n", before.Name, after.Name)
	a.printDiff(found)
	if found.Empty() && found.SameSpec {
		fmt.Fprintln(a.stdout, "They have the same spec and the same results.")
	} else if found.Empty() {
		fmt.Fprintln(a.stdout, "Their specs differ, but not their parameters or results.")
	}
	return nil
}

func versionsToCompare(folder string, names []string) (before, after runner.Version, err error) {
	first, err := runner.FindVersion(folder, names[0])
	if err != nil {
		return before, after, err
	}
	if len(names) == 1 {
		previous := results.Version(first.Folder).Previous()
		if previous == "" {
			return before, after, badCall("there is no version before %s to compare it with", first.Name)
		}
		return runner.Version{Name: previous.Name(), Folder: string(previous)}, first, nil
	}
	second := names[1]
	if versionAlone().MatchString(second) {
		name, _, _ := strings.Cut(names[0], "@")
		second = name + "@" + strings.TrimPrefix(second, "@")
	}
	after, err = runner.FindVersion(folder, second)
	return first, after, err
}

// The most that a diff prints of each kind; --json has all.
const (
	maxDiffPoints = 12
	maxDiffItems  = 4
)

func (a *app) printDiff(found *diff.Diff) {
	var params, causes []string
	for _, change := range found.Params {
		params = append(params, change.String())
	}
	for _, cause := range found.Causes {
		causes = append(causes, cause.Stage+": "+strings.Join(cause.Reasons, "; "))
	}
	a.printSection("parameters", params)
	a.printSection("points added", shortened(found.PointsAdded, maxDiffPoints))
	a.printSection("points removed", shortened(found.PointsRemoved, maxDiffPoints))
	a.printSection("caused by", causes)
	a.printSection("accepted", found.Accepted)
	last := len(found.Points) - 1 // it is always shown, since it may be the summary
	for i, point := range found.Points {
		if i == maxDiffPoints && i < last {
			fmt.Fprintf(a.stdout, "\n… and %s; --json has all\n", stages.Counted(last-i, "more point"))
		}
		if i < maxDiffPoints || i == last {
			a.printSection(cmp.Or(point.Point, "results"), pointLines(point))
		}
	}
}

func (a *app) printSection(heading string, lines []string) {
	if len(lines) > 0 {
		fmt.Fprintf(a.stdout, "\n%s\n", oneLine(heading))
	}
	for _, line := range lines {
		indent := len(line) - len(strings.TrimLeft(line, " "))
		fmt.Fprintf(a.stdout, "  %*s%s\n", indent, "", oneLine(line))
	}
}

func pointLines(point diff.Point) (lines []string) {
	for _, change := range point.Changes {
		lines = append(lines, change.String())
	}
	for _, output := range point.Outputs {
		line := fmt.Sprintf("%s (%s) %s", output.Output, output.Type, output.Change)
		switch {
		case output.Value != nil:
			lines = append(lines, output.Value.String())
		case output.Rows != nil:
			removed := stages.Counted(output.Rows.RemovedCount, "row")
			lines = append(lines, fmt.Sprintf("%s: %s removed, %d added", line, removed, output.Rows.AddedCount))
			lines = append(lines, rowLines(output.Rows)...)
		case output.Files != nil:
			lines = append(lines, line+": "+strings.Join(shortened(output.Files, maxDiffItems), ", "))
		default:
			lines = append(lines, line)
		}
	}
	return lines
}

func rowLines(table *diff.Table) []string {
	lines := []string{"    " + strings.Join(table.Columns, ", ")}
	if table.ColumnsWere != nil {
		lines = []string{"  - " + strings.Join(table.ColumnsWere, ", "), "  + " + strings.Join(table.Columns, ", ")}
	}
	addRows := func(sign string, rows []diff.Row) {
		for _, row := range rows[:min(len(rows), maxDiffItems)] {
			lines = append(lines, "  "+sign+" "+strings.Join(row.Cells, ", "))
		}
	}
	addRows("-", table.Removed)
	addRows("+", table.Added)
	return lines
}
