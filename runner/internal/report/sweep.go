package report

import (
	"encoding/json"
	"html/template"
	"slices"
	"strings"

	"github.com/xp/xp/runner/internal/results"
	"github.com/xp/xp/stages"
)

// sweep is the table of points, and what the script needs to show any one of them.
type sweep struct {
	Table table // its first page
	Data  template.JS
	More  int // points that are in metrics.csv alone
}

// sweepData has each distinct fragment once, and the points refer to them by position.
type sweepData struct {
	PageSize  int             `json:"pageSize"`
	Fragments []template.HTML `json:"fragments"`
	Points    []pointData     `json:"points"`

	positions map[template.HTML]int
}

type pointData struct {
	Label   string   `json:"label"`
	Cells   string   `json:"cells"`
	Account int      `json:"account"`
	Outputs [][2]int `json:"outputs,omitempty"` // a head and a body each
}

func (d *sweepData) position(fragment template.HTML) int {
	position, known := d.positions[fragment]
	if !known {
		position, d.Fragments = len(d.Fragments), append(d.Fragments, fragment)
		d.positions[fragment] = position
	}
	return position
}

// account is what went wrong at a point, or was left out.
type account struct {
	Failures     []failure
	Expectations []results.Expectation
	LeftOut      []leftOut
}

type leftOut struct{ Stage, Reason string }

func (b *builder) sweep(shared []results.Step) *sweep {
	m := b.Manifest
	points, rows := first(m.Points, maxPoints), pointsTable(m)
	data, format, room := sweepData{PageSize: pageSize, positions: map[template.HTML]int{}}, formatOf(rows), pointsBudget
	for i, point := range points.Items {
		known, a := len(data.Fragments), accountOf(point, room > 0)
		own := pointData{Label: point.Label, Cells: string(format.appendCells(nil, rows.RowCells(i))), Account: data.position(b.remembered("account", a))}
		if own.Account == known {
			room -= len(data.Fragments[known])
		}
		steps := slices.DeleteFunc(slices.Clone(point.Steps), func(step results.Step) bool {
			return slices.ContainsFunc(shared, func(other results.Step) bool { return other.Stage == step.Stage })
		})
		for _, output := range b.outputs(steps, m.Folder(point)+"/", &room) {
			own.Outputs = append(own.Outputs, [2]int{data.position(output.Head), data.position(output.Body)})
		}
		data.Points = append(data.Points, own)
	}
	return &sweep{newTable(rows, pageSize), scriptData(data), points.More}
}

func accountOf(point *results.Point, withLogs bool) account {
	a := account{Expectations: slices.DeleteFunc(slices.Clone(point.Expectations), func(e results.Expectation) bool { return e.Verdict == results.Met })}
	for _, text := range point.Errors {
		if !withLogs {
			text, _, _ = strings.Cut(text, "\n")
		}
		a.Failures = append(a.Failures, *newFailure(text))
	}
	for _, step := range point.Steps {
		if step.LeftOut != "" {
			a.LeftOut = append(a.LeftOut, leftOut{step.Stage, step.LeftOut})
		}
	}
	return a
}

// pointsTable is metrics.csv without the parameters that never change, and without the status if all is well.
func pointsTable(m *results.Manifest) *stages.Table {
	all := m.Table()
	var kept []int
	for c, column := range all.Columns {
		_, isParam := m.Points[0].Params.Get(column.Name)
		constant := true
		for row := range all.Len() {
			constant = constant && all.Cell(row, c) == all.Cell(0, c)
		}
		if constant && (isParam && !slices.Contains(m.Swept, column.Name) || column.Name == "status" && m.Points[0].Status == results.OK) {
			continue
		}
		kept = append(kept, c)
	}
	return all.PickColumns(kept)
}

// scriptData writes JSON for a script element. Only these sequences could end the element or keep it from ending, and
// escaping every < and > instead would double the size of the rows.
func scriptData(data any) template.JS {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(data) // it holds only text and integers
	return template.JS(strings.NewReplacer("</", `<\/`, "<!", `\u003c!`).Replace(text.String()))
}
