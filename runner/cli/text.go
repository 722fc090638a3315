package cli

import (
	"bytes"
	"fmt"
	"strings"
	"text/tabwriter"
	"unicode"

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
	text := []rune(oneLine(stages.FormatCell(value)))
	switch {
	case value == nil:
		return "-"
	case len(text) > longest:
		return string(text[:longest]) + "…"
	}
	return string(text)
}

// printTable writes rows in indented columns.
func (a *app) printTable(rows [][]string) {
	var text bytes.Buffer
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		fmt.Fprintln(table, strings.Join(row, "\t")+"\t")
	}
	table.Flush()
	for line := range strings.Lines(text.String()) {
		fmt.Fprintln(a.stdout, " ", strings.TrimRight(line, " \n"))
	}
}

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
