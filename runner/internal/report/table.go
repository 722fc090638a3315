package report

import (
	"html"
	"html/template"
	"math"
	"strconv"
	"strings"

	"github.com/xp/xp/stages"
)

// What is shown of one table. Its file has all.
const (
	maxRows     = 1000
	maxColumns  = 100
	maxCells    = 10_000
	maxCellText = 500
)

// table is the start of a table, ready to be shown.
type table struct {
	Columns        []stages.Column
	Rows           template.HTML
	Shown, Total   int // rows
	ColumnsLeftOut int
}

func newTable(t *stages.Table, mostRows int) table {
	columns := first(t.Columns, maxColumns)
	rows := min(t.Len(), mostRows, maxCells/max(1, len(columns.Items)))
	format := formatOf(t)
	var markup []byte
	for row := range rows {
		markup = format.appendCells(append(markup, "<tr>"...), t.RowCells(row))
	}
	return table{columns.Items, template.HTML(markup), rows, t.Len(), columns.More}
}

// rowFormat writes a table's rows. They are too many for the template engine.
type rowFormat []columnFormat

type columnFormat struct {
	numeric  bool
	decimals int // the same for all cells, so that they line up; -1 where their sizes are too far apart
}

const digits = 6

func formatOf(t *stages.Table) rowFormat {
	format := make(rowFormat, min(len(t.Columns), maxColumns))
	for c := range format {
		format[c] = columnFormat{t.Columns[c].Kind.Numeric(), -1}
		if t.Columns[c].Kind == stages.FloatCells {
			format[c].decimals = decimalsOf(t, c)
		}
	}
	return format
}

// decimalsOf returns the fewest decimals that give a column's largest number its digits, and the smallest half as many.
func decimalsOf(t *stages.Table, column int) int {
	const most = 8
	smallest, largest, needed := math.Inf(1), 0.0, 0
	for row := range min(t.Len(), maxPoints) {
		if x, _ := stages.Number(t.Cell(row, column)); x != 0 && !math.IsInf(x, 0) && !math.IsNaN(x) {
			smallest, largest = min(smallest, math.Abs(x)), max(largest, math.Abs(x))
			for needed <= most && math.Abs(x*math.Pow10(needed)-math.Round(x*math.Pow10(needed))) > 1e-9*math.Abs(x*math.Pow10(needed)) {
				needed++
			}
		}
	}
	if largest == 0 {
		return 0
	}
	leading := func(x float64) int { return int(math.Floor(math.Log10(x))) + 1 }
	if decimals := min(needed, max(0, digits-leading(largest), digits/2-leading(smallest))); decimals <= most && largest < 1e15 {
		return decimals
	}
	return -1
}

// appendCells writes a row's cells. A number that is rounded has all its digits as its title, by which the script sorts.
func (f rowFormat) appendCells(markup []byte, row []any) []byte {
	for c, column := range f {
		full := stages.FormatCell(row[c])
		text := full
		if x, isNumber := stages.Number(row[c]); isNumber && column.decimals > 0 {
			text = strconv.FormatFloat(x, 'f', column.decimals, 64)
		} else if x, isFloat := row[c].(float64); isFloat && column.decimals == 0 {
			text = strconv.FormatFloat(x, 'f', 0, 64)
		} else if isFloat {
			text = strconv.FormatFloat(x, 'g', digits, 64)
		} else if len(text) > maxCellText {
			text = strings.ToValidUTF8(text[:maxCellText], "") + "…"
			full = text
		}
		if markup = append(markup, "<td"...); !column.numeric {
			markup = append(markup, " class=text"...)
		}
		if !strings.HasPrefix(text, full) {
			markup = append(append(markup, " title="...), full...)
		}
		markup = append(append(markup, '>'), html.EscapeString(text)...)
	}
	return markup
}
