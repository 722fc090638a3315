package report

import (
	"html"
	"html/template"

	"github.com/xp/xp/stages"
)

// What is shown of one table. Its file has all.
const (
	maxRows      = 1000
	maxPointRows = 200 // of a table that each point of a sweep has
	maxColumns   = 100
	maxCells     = 10_000
)

// table is the start of a table, ready to be shown.
type table struct {
	Headings       []heading
	Rows           template.HTML
	Shown, Total   int // rows
	ColumnsLeftOut int
}

type heading struct {
	Name    string
	Numeric bool
}

func newTable(t *stages.Table, mostRows int) table {
	columns := first(t.Columns, maxColumns)
	rows := min(t.Len(), mostRows, maxCells/max(1, len(columns.Items)))
	start := table{Shown: rows, Total: t.Len(), ColumnsLeftOut: columns.More}

	var formats []cellFormat
	for c, described := range columns.Items {
		seen := newColumn(described.Name, 0)
		seen.isParameter = described.Parameter
		for row := range rows {
			seen.add(t.Cell(row, c))
		}
		formats = append(formats, seen.format())
		start.Headings = append(start.Headings, heading{Name: described.Name, Numeric: seen.numeric()})
	}
	var markup []byte
	for row := range rows {
		markup = append(markup, "<tr>"...)
		for c, format := range formats {
			markup = appendCell(markup, format.show(t.Cell(row, c)), format.numeric)
		}
	}
	start.Rows = template.HTML(markup)
	return start
}

// appendCell does without the template engine, since cells are too many for it. A rounded number has all its digits as
// its title.
func appendCell(markup []byte, cell shown, numeric bool) []byte {
	markup = append(markup, "<td"...)
	if !numeric {
		markup = append(markup, " class=text"...)
	}
	if cell.Full != "" {
		markup = append(markup, " title="+cell.Full...)
	}
	markup = append(markup, '>')
	return append(markup, html.EscapeString(cell.Text)...)
}
