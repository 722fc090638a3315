package delimited

import (
	"fmt"
	"maps"
	"slices"

	"github.com/xp/xp/stages"
)

// Settings settle a file that can be read in two ways. The zero Settings leave everything to the file.
type Settings struct {
	Separator string `xp:"separator,optional" doc:"what parts a table's cells, where xp cannot tell: comma, semicolon, tab, pipe or space"`
	Decimal   string `xp:"decimal,optional" doc:"what marks a table's decimals: point or comma"`
	Header    *bool  `xp:"header" doc:"whether a table's first row names its columns, where xp cannot tell"`
	Skip      *int   `xp:"skip" min:"0" doc:"how many lines stand above a table, where xp cannot tell"`
	RowNames  *bool  `xp:"row_names" doc:"whether a table's rows begin with a name that has no cell in the header, as R writes them"`

	// Thousands allows commas between thousands, in a file with decimal points.
	Thousands bool
}

// Blanks as a separator stands for any run of spaces and tabs.
const Blanks = ' '

var (
	separatorNames = map[string]byte{
		"comma": ',', "semicolon": ';', "tab": '\t', "pipe": '|', "space": Blanks,
		",": ',', ";": ';', "\t": '\t', `\t`: '\t', "|": '|', " ": Blanks,
	}
	decimalNames = map[string]byte{"point": '.', "comma": ',', ".": '.', ",": ','}
)

// nameOf returns the word for a separator.
func nameOf(separator byte) string {
	for _, name := range []string{"comma", "semicolon", "tab", "pipe"} {
		if separatorNames[name] == separator {
			return name
		}
	}
	return "space"
}

// Check refuses values that mean nothing.
func (s Settings) Check() error {
	switch {
	case s.Separator != "" && separatorNames[s.Separator] == 0:
		return stages.BadSetting("separator",
			"separator takes comma, semicolon, tab, pipe or space, not %q", s.Separator)
	case s.Decimal != "" && decimalNames[s.Decimal] == 0:
		return stages.BadSetting("decimal", "decimal takes point or comma, not %q", s.Decimal)
	}
	return nil
}

// SettingsOf reads settings that a spec gives as a map.
func SettingsOf(given map[string]any) (Settings, error) {
	var s Settings
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if err := s.set(name, given[name]); err != nil {
			return s, err
		}
	}
	return s, s.Check()
}

func (s *Settings) set(name string, value any) error {
	word, isWord := value.(string)
	truth, isTruth := value.(bool)
	count, isCount := value.(int)
	switch {
	case value == nil:
	case name == "separator" && isWord:
		s.Separator = word
	case name == "decimal" && isWord:
		s.Decimal = word
	case name == "thousands" && isTruth:
		s.Thousands = truth
	case name == "row_names" && isTruth:
		s.RowNames = &truth
	case name == "header" && isTruth:
		s.Header = &truth
	case name == "skip" && isCount && count >= 0:
		s.Skip = &count
	default:
		return refuseSetting(name, value)
	}
	return nil
}

func refuseSetting(name string, value any) error {
	takes := map[string]string{
		"separator": "comma, semicolon, tab, pipe or space",
		"decimal":   "point or comma",
		"thousands": "true or false",
		"header":    "true or false",
		"row_names": "true or false",
		"skip":      "a number of lines",
	}
	if takes[name] == "" {
		return fmt.Errorf("a table has no setting %q; %s", name, stages.Suggest(name, slices.Sorted(maps.Keys(takes))))
	}
	return fmt.Errorf("%s takes %s, not %v", name, takes[name], value)
}
