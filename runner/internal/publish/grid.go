package publish

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/xp/xp/runner/internal/results"
	"github.com/xp/xp/stages"
)

// grid is a table, or one row of named numbers, with each cell printed.
type grid struct {
	headings []string
	numeric  []bool
	values   [][]any
	cells    [][]printed
}

// newGrid prints what a request wants of a table. Each float is first multiplied by scale.
func (r *request) newGrid(table *stages.Table, scale float64) (*grid, error) {
	if err := r.checkNames("column", table.Names()); err != nil {
		return nil, err
	}
	rows := table.Len()
	if r.take > 0 {
		rows = min(rows, r.take)
	}
	g := &grid{values: make([][]any, rows), cells: make([][]printed, rows)}
	names := table.Names()
	if r.columns != nil {
		names = keys(r.columns)
	}
	for i, name := range names {
		c, heading := i, r.prefix+name
		if r.columns != nil {
			if c = slices.Index(table.Names(), name); r.columns[i].Given() {
				heading = r.columns[i].Text
			}
		}
		g.headings, g.numeric = append(g.headings, heading), append(g.numeric, table.Columns[c].Kind.Numeric())
		f := r.formatOf(table.Columns[c])
		for y := range rows {
			value := table.Cell(y, c)
			if x, isFloat := value.(float64); isFloat {
				value = x * scale
			}
			cell, err := f.print(value, r.form == ".csv" || r.form == ".json")
			if err != nil {
				return nil, err
			}
			g.values[y], g.cells[y] = append(g.values[y], value), append(g.cells[y], cell)
		}
	}
	return g, nil
}

// formatOf spares counts and text a format that was given for a whole table or group.
func (r *request) formatOf(column stages.Column) *format {
	named := slices.ContainsFunc(r.source.numbers, func(n number) bool { return n.named && n.name == column.Name })
	if own := r.formats[column.Name]; own != nil || column.Kind != stages.FloatCells && !(named && (len(r.from) == 1 || column.Kind.Numeric())) {
		return own
	}
	return r.format
}

// text writes a table, or one row of numbers, in the request's form.
func (r *request) text(table *stages.Table, scale float64) ([]byte, error) {
	g, err := r.newGrid(table, scale)
	if err != nil {
		return nil, err
	}
	numbers := r.source.typ == stages.NumberType
	switch {
	case r.form == ".json":
		return g.json(numbers)
	case r.form == ".csv":
		return g.csv()
	case r.form == ".tex" && numbers:
		return g.macros(), nil
	case r.form == ".tex":
		return g.tabular(), nil
	case r.inline():
		return []byte(escapeMarkdown(g.cells[0][0].String())), nil
	case numbers:
		return g.upright().markdown(), nil
	}
	return g.markdown(), nil
}

// inline reports whether the request is a marker for one value.
func (r *request) inline() bool {
	return r.form == markerForm && len(r.source.numbers) == 1 && r.source.numbers[0].named
}

// upright turns a row of numbers into a row for each.
func (g *grid) upright() *grid {
	turned := &grid{headings: []string{"name", "value"}, numeric: []bool{false, true}}
	for c, name := range g.headings {
		turned.cells = append(turned.cells, []printed{{value: name}, g.cells[0][c]})
	}
	return turned
}

func (g *grid) csv() ([]byte, error) {
	rows := make([][]any, len(g.cells))
	for y, row := range g.cells {
		for _, cell := range row {
			rows[y] = append(rows[y], cell.String())
		}
	}
	var text bytes.Buffer
	err := stages.NewTable(g.headings, rows).WriteSpreadsheet(&text)
	return text.Bytes(), err
}

// json writes an object for numbers, and a list of them for a table. A number stays one unless its format adds to it.
func (g *grid) json(numbers bool) ([]byte, error) {
	rows := make([]results.Pairs[any], len(g.cells))
	for y, row := range g.cells {
		for c, cell := range row {
			value, text := g.values[y][c], cell.String()
			if x, err := strconv.ParseFloat(text, 64); cell.numeric && err == nil && !math.IsInf(x, 0) && json.Valid([]byte(text)) {
				value = json.Number(text)
			} else if text != stages.FormatCell(value) {
				value = text
			}
			rows[y].Add(g.headings[c], value)
		}
	}
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	var data any = rows
	if numbers {
		data = rows[0]
	}
	err := encoder.Encode(data)
	return text.Bytes(), err
}

func (g *grid) markdown() []byte {
	var text []byte
	line := func(cell func(c int) string) {
		for c := range g.headings {
			text = fmt.Appendf(text, "| %s ", cell(c))
		}
		text = append(text, "|\n"...)
	}
	line(func(c int) string { return escapeMarkdown(g.headings[c]) })
	line(func(c int) string { return map[bool]string{true: "--:", false: "---"}[g.numeric[c]] })
	for _, row := range g.cells {
		line(func(c int) string { return escapeMarkdown(row[c].String()) })
	}
	return text
}

// An underscore inside a word means nothing to Markdown, so names stay readable in the source.
var markdownSyntax = pattern("[\\\\`*\\[\\]<&|~$\\r\\n]|\\b_+|_+\\b|--+>")

// escapeMarkdown keeps text from becoming markup, a marker, or the end of a cell.
func escapeMarkdown(text string) string {
	return markdownSyntax().ReplaceAllStringFunc(text, func(found string) string {
		switch found[0] {
		case '\r', '\n':
			return " "
		case '<':
			return "&lt;"
		case '`': // a backslash would not keep it from ending a span that a stray one opened
			return "&#96;"
		case '-':
			return strings.TrimSuffix(found, ">") + "&gt;"
		}
		return strings.Repeat(`\`+found[:1], len(found))
	})
}
