package stages

import (
	"io"
	"strconv"

	"github.com/xp/xp/stages/internal/slice"
)

// Labels gives a class to each image or row. The zero Labels means that there are none.
type Labels struct {
	Codes []int32  // one each
	Words []string // what the codes stand for; nil where the codes are the labels themselves
}

// Given reports whether there are labels.
func (l Labels) Given() bool { return len(l.Codes) > 0 }

// Cell returns label i as an int or a string, or nil if there are no labels.
func (l Labels) Cell(i int) any {
	if !l.Given() {
		return nil
	}
	return l.Meaning(l.Codes[i])
}

// Meaning returns what a code stands for: an int or a string.
func (l Labels) Meaning(code int32) any {
	if l.Words != nil {
		return l.Words[code]
	}
	return int(code)
}

// Pick returns the labels at the given positions.
func (l Labels) Pick(positions []int) Labels { return Labels{slice.Pick(l.Codes, positions), l.Words} }

// labelsPart exports the labels and names, whichever there are, of count items; each stands for repeat rows.
func labelsPart(labels Labels, names []string, repeat int) []Part {
	if !labels.Given() && len(names) == 0 {
		return nil
	}
	return []Part{{Suffix: ".csv", Write: func(w io.Writer) error {
		columns := []string{"index"}
		if labels.Given() {
			columns = append(columns, "label")
		}
		if len(names) > 0 {
			columns = append(columns, "name")
		}
		rows := make([][]any, max(len(labels.Codes), len(names))*repeat)
		for i := range rows {
			rows[i] = []any{strconv.Itoa(i)}
			if labels.Given() {
				rows[i] = append(rows[i], labels.Cell(i/repeat))
			}
			if len(names) > 0 {
				rows[i] = append(rows[i], names[i/repeat])
			}
		}
		return NewTable(columns, rows).WriteSpreadsheet(w)
	}}}
}
