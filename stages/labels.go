package stages

import (
	"io"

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

// labelsPart exports the labels and names, whichever there are.
func labelsPart(labels Labels, names []string) []Part {
	if !labels.Given() && len(names) == 0 {
		return nil
	}
	return []Part{{Suffix: ".csv", Write: func(w io.Writer) error {
		return labelsTable(max(len(labels.Codes), len(names)), labels, names).WriteSpreadsheet(w)
	}}}
}

// labelsTable lists count items by index, with their labels and names where they have them.
func labelsTable(count int, labels Labels, names []string) *Table {
	var indices, labelCells, nameCells Cells
	for i := range count {
		indices.AppendInt(i)
	}
	table := TableOf([]string{"index"}, []*Cells{&indices})
	if labels.Given() {
		for i := range count {
			labelCells.Append(labels.Cell(i))
		}
		table = table.WithColumn("label", &labelCells)
	}
	if len(names) > 0 {
		for _, name := range names {
			nameCells.AppendText(name)
		}
		table = table.WithColumn("name", &nameCells)
	}
	return table
}
