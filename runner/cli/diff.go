package cli

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"github.com/spf13/cobra"

	"github.com/xp/xp/runner/internal/compare"
	"github.com/xp/xp/runner/internal/results"
	"github.com/xp/xp/stages"
)

func (a *app) diffCommand() *cobra.Command {
	var folder string
	command := &cobra.Command{
		Use:     "diff [NAME@VERSION] NAME[@VERSION]",
		Short:   "Say what differs between two versions, and which stage caused it",
		Long:    "Diff compares two versions. Given one, it compares that with the version before it.",
		Example: "  xp diff square-regions@v1 square-regions@v2\n  xp diff square-regions@v1 v2\n  xp diff square-regions",
		Args:    versionCount(2),
		RunE:    func(_ *cobra.Command, names []string) error { return a.diff(folder, names) },
	}
	versionArguments(command, &folder)
	return command
}

// versionAlone is a second argument that takes its name from the first.
var versionAlone = regexp.MustCompile(`^(@.+|v\d+)$`)

func (a *app) diff(folder string, names []string) error {
	if name, _, _ := strings.Cut(names[0], "@"); len(names) == 2 && versionAlone.MatchString(names[1]) {
		names[1] = name + "@" + strings.TrimPrefix(names[1], "@")
	}
	after, err := findVersion(folder, names[len(names)-1])
	if err != nil {
		return err
	}
	var before results.Version
	if len(names) == 2 {
		if before, err = findVersion(folder, names[0]); err != nil {
			return err
		}
	} else if before = after.Previous(); before == "" {
		return badCall("there is no version before %s to compare it with", after.Name())
	}
	diff, err := compare.Versions(before, after)
	if err != nil {
		return err
	}
	if a.json {
		return a.printJSON(diff)
	}
	fmt.Fprintf(a.stdout, "%s → %s\n", before.Name(), after.Name())
	switch a.printDiff(diff); {
	case diff.Empty() && diff.SameSpec:
		fmt.Fprintln(a.stdout, "They have the same spec and the same results.")
	case diff.Empty():
		fmt.Fprintln(a.stdout, "Their specs differ, but not their parameters or results.")
	}
	return nil
}

// The most that a diff prints of each kind; --json has all.
const (
	maxDiffPoints = 12
	maxDiffItems  = 4
)

func (a *app) printDiff(diff *compare.Diff) {
	var params, causes []string
	for _, change := range diff.Params {
		params = append(params, change.String())
	}
	for _, cause := range diff.Causes {
		causes = append(causes, cause.Stage+": "+strings.Join(cause.Reasons, "; "))
	}
	a.printSection("parameters", params)
	a.printSection("points added", shortened(diff.PointsAdded, maxDiffPoints))
	a.printSection("points removed", shortened(diff.PointsRemoved, maxDiffPoints))
	a.printSection("caused by", causes)
	for i, point := range diff.Points {
		if i == maxDiffPoints && i < len(diff.Points)-1 {
			fmt.Fprintf(a.stdout, "\n… and %s; --json has all\n", stages.Counted(len(diff.Points)-1-i, "more point"))
		}
		if i < maxDiffPoints || i == len(diff.Points)-1 { // the summary is last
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

func pointLines(point compare.PointDiff) (lines []string) {
	for _, change := range point.Changes {
		lines = append(lines, change.String())
	}
	for _, output := range point.Outputs {
		line := fmt.Sprintf("%s (%s) %s", output.Output, output.Type, output.Change)
		switch {
		case output.Value != nil:
			lines = append(lines, output.Value.String())
		case output.Rows != nil:
			lines = append(append(lines, fmt.Sprintf("%s: %s removed, %d added", line, stages.Counted(output.Rows.RemovedCount, "row"), output.Rows.AddedCount)), rowLines(output.Rows)...)
		case output.Files != nil:
			lines = append(lines, line+": "+strings.Join(shortened(output.Files, maxDiffItems), ", "))
		default:
			lines = append(lines, line)
		}
	}
	return lines
}

func rowLines(table *compare.TableDiff) []string {
	lines := []string{"    " + strings.Join(table.Columns, ", ")}
	if table.ColumnsWere != nil {
		lines = []string{"  - " + strings.Join(table.ColumnsWere, ", "), "  + " + strings.Join(table.Columns, ", ")}
	}
	for i, rows := range [][]compare.Row{table.Removed, table.Added} {
		for _, row := range rows[:min(len(rows), maxDiffItems)] {
			lines = append(lines, fmt.Sprintf("  %c %s", "-+"[i], strings.Join(row.Cells, ", ")))
		}
	}
	return lines
}
