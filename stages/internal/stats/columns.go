package stats

import (
	"slices"

	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/driver"
)

// Columns returns the positions of the columns that a setting names.
func Columns(table *stages.Table, setting string, names ...string) ([]int, error) {
	columns := make([]int, len(names))
	for i, name := range names {
		position, err := table.Column(name)
		if err != nil {
			return nil, stages.BadSetting(setting, "%v", err)
		}
		if slices.Contains(names[:i], name) {
			return nil, stages.BadSetting(setting, "%s names the column %q twice; name it once", setting, name)
		}
		columns[i] = position
	}
	return columns, nil
}

// NumericColumns is like [Columns], for columns that must hold numbers.
func NumericColumns(table *stages.Table, setting string, names ...string) ([]int, error) {
	columns, err := Columns(table, setting, names...)
	for _, c := range columns {
		if column := table.Columns[c]; !column.Kind.Numeric() {
			return nil, stages.BadSetting(setting, "%s needs a column of numbers, and %q holds %s cells%s",
				setting, column.Name, column.Kind, hintForText(table, c))
		}
	}
	return columns, err
}

// hintForText says what to do about a column that looks like numbers.
func hintForText(table *stages.Table, column int) string {
	if table.Len() == 0 {
		return ""
	}
	if _, spells := driver.SpelledNumber(table.Cell(0, column)); !spells {
		return ""
	}
	return "; " + driver.NumericTextHint
}
