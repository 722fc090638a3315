package imageset

import (
	"slices"
	"strings"

	"github.com/xp/xp/stages"
)

// The headings that say what a column holds, in lower case and without spaces or underscores.
var (
	labelHeadings = [][]string{ // the surest first
		{"label", "labels"},
		{"class", "target", "targets", "digit", "category"},
		{"y"},
	}
	nameHeadings = []string{"name", "file", "filename", "path", "filepath"}
	idHeadings   = []string{"id", "imageid"}
)

func isOneOf(heading string, known []string) bool {
	return slices.Contains(known, strings.Join(wordsOf(heading), ""))
}

func findHeading(header, known []string) int {
	return slices.IndexFunc(header, func(heading string) bool { return isOneOf(heading, known) })
}

func isLabelHeading(heading string) bool { return isOneOf(heading, slices.Concat(labelHeadings...)) }

// isSideHeading reports whether a column holds neither pixels nor labels.
func isSideHeading(heading string) bool {
	return strings.HasPrefix(heading, "Unnamed: ") || isOneOf(heading, idHeadings) ||
		isOneOf(heading, []string{"index", "usage", "split"})
}

// labelColumn returns the column that `label_column` chooses, or else the one whose heading says so, or -1.
func labelColumn(choice any, header []string) (int, error) {
	if choice != nil {
		return chosenColumn("label_column", choice, header)
	}
	for _, known := range labelHeadings {
		switch found := only(header, func(heading string) bool { return isOneOf(heading, known) }); {
		case len(found) > 1:
			return 0, stages.BadSetting("label_column", "the labels may be any of %s; set `label_column`", list(found))
		case len(found) == 1 && (known[0] != "y" || findHeading(header, []string{"x"}) < 0): // x and y are a place
			return slices.Index(header, found[0]), nil
		}
	}
	return -1, nil
}

// chosenColumn returns the column that a setting means, or -1 for none.
func chosenColumn(setting string, choice any, header []string) (int, error) {
	name, isName := choice.(string)
	if !isName {
		number, _ := stages.Number(choice)
		if int(number) > len(header) {
			return 0, stages.BadSetting(setting, "it has no column %v, only %d", number, len(header))
		}
		return int(number) - 1, nil
	}
	switch column := slices.Index(header, name); {
	case column >= 0:
		return column, nil
	case name == "none":
		return -1, nil
	case name == "first":
		return 0, nil
	case name == "last":
		return len(header) - 1, nil
	}
	choices := append(only(header, func(heading string) bool { return heading != "" }), "first", "last", "none")
	return 0, stages.BadSetting(setting, "it has no column %q; %s", name, stages.Suggest(name, choices))
}

// checkColumnChoice refuses a setting that can mean no column.
func checkColumnChoice(setting string, choice any) error {
	_, isName := choice.(string)
	number, _ := stages.Number(choice)
	if choice == nil || isName || number >= 1 && number == float64(int32(number)) {
		return nil
	}
	return stages.BadSetting(setting, "%s takes a column's name, its number from 1, first, last or none", setting)
}
