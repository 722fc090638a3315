package publish

import (
	"bytes"
	"encoding/json"
	"math"
	"strconv"

	"github.com/xp/xp/runner/internal/results"
	"github.com/xp/xp/stages"
)

// grid is a table, or one row of named numbers, with each cell printed.
type grid []column

type column struct {
	group   string // a heading above the heading, which neighbouring columns share
	heading string
	numeric bool
	cells   []cell
}

type cell struct {
	printed
	data any // what was printed
	bold bool
}

func (g grid) height() int {
	if len(g) == 0 {
		return 0
	}
	return len(g[0].cells)
}

// fullHeading is for the forms that have one line of headings.
func (c column) fullHeading() string {
	if c.group == "" {
		return c.heading
	}
	return c.group + " " + c.heading
}

// text writes a table, or one row of numbers, in the request's form. Each float is multiplied by scale.
func (r *request) text(t *stages.Table, scale float64) ([]byte, error) {
	g, err := r.newGrid(t, scale)
	if err != nil {
		return nil, err
	}
	numbers := r.source.typ == stages.NumberType
	switch {
	case r.form == jsonForm && numbers:
		return indentedJSON(g.jsonObject(0))
	case r.form == jsonForm:
		return indentedJSON(g.jsonObjects())
	case r.form == csvForm:
		return g.csv()
	case r.form == texForm && numbers:
		return g.macros(), nil
	case r.form == texForm:
		return g.tabular(r.booktabs), nil
	case r.inline():
		return []byte(g[0].cells[0].markdown()), nil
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
func (g grid) upright() grid {
	names := column{heading: "name"}
	values := column{heading: "value", numeric: true}
	for _, c := range g {
		names.cells = append(names.cells, cell{printed: printed{value: c.heading}})
		values.cells = append(values.cells, c.cells[0])
	}
	return grid{names, values}
}

func (g grid) csv() ([]byte, error) {
	var headings []string
	rows := make([][]any, g.height())
	for _, c := range g {
		headings = append(headings, c.fullHeading())
		for y, each := range c.cells {
			rows[y] = append(rows[y], each.String())
		}
	}
	var text bytes.Buffer
	err := stages.NewTable(headings, rows).WriteSpreadsheet(&text)
	return text.Bytes(), err
}

func (g grid) jsonObjects() []results.Pairs[any] {
	objects := make([]results.Pairs[any], g.height())
	for y := range objects {
		objects[y] = g.jsonObject(y)
	}
	return objects
}

func (g grid) jsonObject(y int) results.Pairs[any] {
	var object results.Pairs[any]
	for _, c := range g {
		object.Add(c.fullHeading(), c.cells[y].json())
	}
	return object
}

// json keeps a number a number, unless its format or its spread adds to it.
func (c cell) json() any {
	text := c.String()
	x, err := strconv.ParseFloat(text, 64)
	switch {
	case c.numeric && err == nil && !math.IsInf(x, 0) && json.Valid([]byte(text)):
		return json.Number(text)
	case text == stages.FormatCell(c.data):
		return c.data
	}
	return text
}

func indentedJSON(data any) ([]byte, error) {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	err := encoder.Encode(data)
	return text.Bytes(), err
}
