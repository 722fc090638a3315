package publish

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/xp/xp/stages"
)

// pivot lays a table out for `across`. Some fields name the grid's rows, and the others are repeated for each value of
// the across column. Rows and values come in the order in which the table first has them.
func (r *request) pivot(t *stages.Table, fields []field) ([]strip, error) {
	setting := r.settings.Get("across")
	labels, measures := r.splitFields(t, fields)
	if len(measures) == 0 {
		return nil, setting.Errorf("no column is left to show for each %s", r.across).
			WithHint("list under `by` only the columns that name a row")
	}
	across := field{name: r.across, value: slices.Index(t.Names(), r.across)}
	rowOf, firstOfRow := distinct(t, labels)
	groupOf, firstOfGroup := distinct(t, []field{across})

	rowsOfGroup := make([][]int, len(firstOfGroup))
	for g := range rowsOfGroup {
		rowsOfGroup[g] = slices.Repeat([]int{none}, len(firstOfRow))
	}
	for row := range t.Len() {
		taken := &rowsOfGroup[groupOf[row]][rowOf[row]]
		if *taken != none {
			return nil, setting.Errorf("several rows have %s", describe(t, row, append(labels, across))).
				WithHint("summarize them first, or show the columns that tell them apart and list those under `by`")
		}
		*taken = row
	}

	var strips []strip
	for _, label := range labels {
		strips = append(strips, strip{field: label, rows: firstOfRow})
	}
	printHeading := r.formats[r.across].print
	if t.Columns[across.value].Parameter {
		printHeading = r.formats[r.across].printParameter
	}
	for g, first := range firstOfGroup {
		heading, err := printHeading(t.Cell(first, across.value), true)
		if err != nil {
			return nil, err
		}
		group := cmp.Or(heading.String(), "–")
		for _, measure := range measures {
			s := strip{field: measure, group: group, rows: rowsOfGroup[g]}
			if len(measures) == 1 { // one line of headings is enough
				s.heading = group
				s.group = ""
			}
			strips = append(strips, s)
		}
	}
	return strips, nil
}

// splitFields returns the fields that name a row, and the others.
func (r *request) splitFields(t *stages.Table, fields []field) (labels, measures []field) {
	for _, f := range fields {
		column := t.Columns[f.value]
		isLabel := column.Parameter || !column.Kind.Numeric()
		if r.by != nil {
			isLabel = slices.Contains(keys(r.by), f.name)
		}
		if isLabel {
			labels = append(labels, f)
		} else {
			measures = append(measures, f)
		}
	}
	return labels, measures
}

// distinct numbers the combinations of values that the rows have in some fields. It returns each row's number, and the
// first row of each number.
func distinct(t *stages.Table, fields []field) (numbers, firstRows []int) {
	known := map[string]int{}
	for row := range t.Len() {
		key := describe(t, row, fields)
		number, seen := known[key]
		if !seen {
			number = len(firstRows)
			known[key] = number
			firstRows = append(firstRows, row)
		}
		numbers = append(numbers, number)
	}
	return numbers, firstRows
}

// describe writes some fields of a row, as in model="svm", size=8.
func describe(t *stages.Table, row int, fields []field) string {
	var pairs []string
	for _, f := range fields {
		value := t.Cell(row, f.value)
		text := stages.FormatCell(value)
		if t.Columns[f.value].Parameter {
			text = stages.FormatParameter(value)
		}
		if _, isText := value.(string); isText {
			text = fmt.Sprintf("%q", text)
		}
		pairs = append(pairs, f.name+"="+text)
	}
	return strings.Join(pairs, ", ")
}
