package driver

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// A program's .txt file is text even where it spells a number. Such text prints like a number, so wherever it would
// silently behave unlike one, xp stops.

// NumericTextHint says how to get a number in place of its text.
const NumericTextHint = "float(…) makes a number of such text; " +
	"for a single value, so does a .json file in place of a .txt"

// SpelledNumber returns the number that a value spells, if it is text that does.
func SpelledNumber(value any) (number float64, spells bool) {
	text, isText := value.(string)
	if !isText {
		return 0, false
	}
	number, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	return number, err == nil
}

// CheckTextOrder refuses to order values among which are texts that have one order as text and another as numbers,
// or numbers that a few other cells, such as "failed" or "(0.5)", have made text.
func CheckTextOrder(values ...any) error {
	type spelled struct {
		text   string
		number float64
	}
	var found []spelled
	var words []string
	for _, value := range values {
		if number, spells := SpelledNumber(value); spells {
			found = append(found, spelled{value.(string), number})
		} else if word, isText := value.(string); isText && word != "" {
			words = append(words, word)
		}
	}
	if len(words) > 0 && len(words) <= len(found) {
		return fmt.Errorf(`%.40q is not a number, and has no place among numbers such as %s; `+
			`mend it, or leave it out and use float(…); "_" + … orders them all as text`, words[0], found[0].text)
	}
	slices.SortFunc(found, func(a, b spelled) int { return strings.Compare(a.text, b.text) })
	for i := 1; i < len(found); i++ {
		first, second := found[i-1], found[i]
		agree := first.text == second.text || first.number <= second.number // a NaN agrees with no other
		if !agree {
			return fmt.Errorf(`%q and %q are text, and would not be ordered as numbers are; %s; "_" + … keeps it text`,
				first.text, second.text, NumericTextHint)
		}
	}
	return nil
}
