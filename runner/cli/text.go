package cli

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"text/tabwriter"
	"unicode"

	"github.com/xp/xp/runner"
	"github.com/xp/xp/runner/internal/eval"
	"github.com/xp/xp/stages"
)

// oneLine keeps a user's text from breaking a line or steering the terminal.
func oneLine(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, strings.TrimSpace(text))
}

// showCell writes a value for the screen. Files have every digit.
func showCell(value any) string {
	const digits, longest = 11, 100
	if number, isFloat := value.(float64); isFloat {
		value = eval.Rounded(number, digits)
	}
	if value == nil {
		return "-"
	}
	return cutTo(oneLine(stages.FormatCell(value)), longest)
}

// showParam is showCell for a parameter, which keeps its point as it does in a point's label.
func showParam(value any) string {
	if eval.IsWholeFloat(value) {
		return stages.FormatParameter(value)
	}
	return showCell(value)
}

// printTable writes rows in indented columns.
func (a *app) printTable(rows [][]string) {
	for _, line := range tableLines(rows) {
		fmt.Fprintln(a.stdout, line)
	}
}

func tableLines(rows [][]string) (lines []string) {
	var text bytes.Buffer
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		fmt.Fprintln(table, strings.Join(row, "\t")+"\t")
	}
	table.Flush()
	for line := range strings.Lines(text.String()) {
		lines = append(lines, "  "+strings.TrimRight(line, " \n"))
	}
	return lines
}

// pointRow returns a point's swept parameters, its metrics, and its status unless that is ok.
func pointRow(point runner.Point, swept int) (row []string) {
	for _, param := range point.Params[:swept] {
		row = append(row, showParam(param.Value))
	}
	for _, metric := range point.Metrics {
		row = append(row, showCell(metric.Value))
	}
	if point.Status != runner.OK {
		row = append(row, string(point.Status))
	}
	return row
}

// cutTo shortens text to so many characters.
func cutTo(text string, longest int) string {
	if characters := []rune(text); len(characters) > longest {
		return string(characters[:longest-1]) + "…"
	}
	return text
}

// shortPath writes a path from the current folder, if it lies below that.
func shortPath(path string) string {
	here, _ := os.Getwd() // without it, the path stays as it is
	if relative, err := filepath.Rel(here, path); err == nil && filepath.IsLocal(relative) {
		path = relative
	}
	return oneLine(path)
}

// minuteLayout writes a time to the minute.
const minuteLayout = "2006-01-02 15:04"

// shortened returns the first items of a list, and then one that says how many more there are.
func shortened(items []string, most int) []string {
	if len(items) <= most+1 {
		return items
	}
	return append(items[:most:most], fmt.Sprintf("… and %d more", len(items)-most))
}

// stageAt names a stage at a point, which has no label where there is no sweep.
func stageAt(stage, point string) string {
	if point == "" {
		return stage
	}
	return stage + " at " + point
}

// showSeconds writes a length of time to about two digits.
func showSeconds(seconds float64) string {
	switch {
	case seconds < 90:
		return fmt.Sprintf("%.0f s", max(seconds, 1))
	case seconds < 90*60:
		return fmt.Sprintf("%.0f min", seconds/60)
	}
	return fmt.Sprintf("%.1f h", seconds/3600)
}
