package report

import (
	"bytes"
	"encoding/json"
	"html/template"
	"slices"
	"strconv"
	"strings"

	"github.com/xp/xp/runner/internal/results"
)

const (
	maxPoints = 20_000 // in the list, besides those that the page links to
	pageSize  = 20

	// failureColumn has the numbers of a point's causes, for the filter. No parameter or metric can have this name.
	failureColumn = "error#"
)

// listView is the list of a sweep's points.
type listView struct {
	FirstPage table       // for a reader without scripts
	Data      template.JS // a listData
	LeftOut   int         // points that are in metrics.csv alone
}

// listData is what points.js needs to show any listed point. The points refer to fragments by position.
type listData struct {
	PageSize  int               `json:"pageSize"`
	LeftOut   int               `json:"leftOut"`
	Columns   []listColumn      `json:"columns"`
	Fragments []template.HTML   `json:"fragments"`
	Points    []json.RawMessage `json:"points"` // each a listedPoint
}

type listColumn struct {
	Name    string `json:"name"`
	Numeric bool   `json:"numeric,omitempty"`
	Hidden  bool   `json:"hidden,omitempty"` // it is not in the list, but the filter knows it
	// Constant is the cell of all points, which then have none of their own. Such columns come last.
	Constant cellForms `json:"constant,omitempty"`

	cellAt func(*results.Point) cellForms
}

// cellForms are the texts by which a filter finds a cell. The first is shown, and a second has a number's every digit.
type cellForms []string

func formsOf(cell shown) cellForms {
	if cell.Full == "" {
		return cellForms{cell.Text}
	}
	return cellForms{cell.Text, cell.Full}
}

type listedPoint struct {
	Label    string      `json:"label"`
	Cells    []cellForms `json:"cells"`
	Settings [][2]string `json:"settings,omitempty"`
	Account  int         `json:"account,omitempty"`
	Outputs  [][2]int    `json:"outputs,omitempty"` // a head and a body each
}

// account is what went wrong at a point, or was left out.
type account struct {
	Failures     []results.Failure
	Expectations []results.Expectation
	LeftOut      []leftOut
}

type leftOut struct{ Stage, Reason string }

// list gathers the points that there is room for.
type list struct {
	found    *survey
	embedder *embedder
	featured map[int]bool

	data      listData
	positions map[template.HTML]int // of the fragments
	bytes     int                   // so far, without the figures, tables and logs
	firstPage []byte

	pointsRoom, featuredRoom *budget
}

func newList(found *survey, e *embedder) *list {
	l := &list{
		found:        found,
		embedder:     e,
		featured:     found.featured(),
		data:         listData{PageSize: pageSize, Columns: listColumns(found)},
		positions:    map[template.HTML]int{},
		pointsRoom:   newBudget(pointsBytes),
		featuredRoom: newBudget(featuredBytes),
	}
	l.position("") // so that 0 stands for no account and no body
	return l
}

// listColumns are those of metrics.csv. The parameters that never change are hidden, and the status if all is well.
// A map whose keys have columns of their own is wide and says little, so it comes after the metrics.
func listColumns(found *survey) []listColumn {
	index := func(point *results.Point) cellForms { return cellForms{strconv.Itoa(point.Index)} }
	list := []listColumn{{Name: "point", Numeric: true, cellAt: index}}
	var wholeMaps, constants []listColumn
	paramsAt := func(point *results.Point) results.Pairs[any] { return point.Params }
	for _, c := range found.params.all {
		isKeyOfIt := func(swept string) bool { return strings.HasPrefix(swept, c.name+".") }
		if slices.ContainsFunc(found.header.Swept, isKeyOfIt) {
			wholeMaps = append(wholeMaps, valueColumn(c, paramsAt))
			continue
		}
		everywhere := c.cells == found.header.PointCount
		if c.varies || !everywhere || slices.Contains(found.header.Swept, c.name) {
			list = append(list, valueColumn(c, paramsAt))
			continue
		}
		constant := formsOf(c.format().show(c.levels[0]))
		constants = append(constants, listColumn{Name: c.name, Numeric: c.numeric(), Hidden: true, Constant: constant})
	}
	for _, c := range found.metrics.all {
		list = append(list, valueColumn(c, func(point *results.Point) results.Pairs[any] { return point.Metrics }))
	}
	list = first(append(list, wholeMaps...), maxColumns).Items

	list = append(list, listColumn{
		Name:   "status",
		Hidden: found.statuses[results.OK] == found.header.PointCount,
		cellAt: func(point *results.Point) cellForms { return cellForms{string(point.Status)} },
	})
	if len(found.causes.all) > 0 {
		causes := func(point *results.Point) cellForms {
			return append(cellForms{""}, found.causes.numbersAt(point)...)
		}
		list = append(list, listColumn{Name: failureColumn, Hidden: true, cellAt: causes})
	}
	return append(list, constants...)
}

func valueColumn(c *column, pairsAt func(*results.Point) results.Pairs[any]) listColumn {
	format := c.format()
	cellAt := func(point *results.Point) cellForms {
		value, _ := pairsAt(point).Get(c.name)
		return formsOf(format.show(results.AsCell(value)))
	}
	return listColumn{Name: c.name, Numeric: format.numeric, cellAt: cellAt}
}

func (l *list) add(point *results.Point) {
	featured := l.featured[point.Index]
	if !featured && (point.Index >= maxPoints || l.bytes > listBytes) {
		l.data.LeftOut++
		return
	}
	listed := listedPoint{Label: point.Label, Settings: l.found.settings.at(point), Account: l.account(point)}
	for _, c := range l.data.Columns {
		if c.Constant == nil {
			listed.Cells = append(listed.Cells, c.cellAt(point))
		}
	}
	where := placement{folder: l.embedder.Manifest.Folder(point) + "/", room: l.pointsRoom, ofPoint: true}
	if featured && !l.featuredRoom.spent() {
		where.room = l.featuredRoom
	}
	for _, o := range l.embedder.outputs(l.ownSteps(point), where) {
		listed.Outputs = append(listed.Outputs, [2]int{l.countedPosition(o.Head), l.position(o.Body)})
	}

	if len(l.data.Points) < pageSize {
		l.addToFirstPage(listed.Cells)
	}
	text := asJSON(listed)
	l.bytes += len(text)
	l.data.Points = append(l.data.Points, json.RawMessage(text))
}

func (l *list) ownSteps(point *results.Point) []results.Step {
	var own []results.Step
	for _, step := range point.Steps {
		isThis := func(shared results.Step) bool { return shared.Stage == step.Stage }
		if !slices.ContainsFunc(l.found.sharedSteps, isThis) {
			own = append(own, step)
		}
	}
	return own
}

// account returns the position of a point's account.
func (l *list) account(point *results.Point) int {
	var a account
	for _, failure := range point.Failures {
		if !l.featured[point.Index] && !l.embedder.logRoom.take(len(failure.LogEnd)) {
			failure.LogEnd = ""
		}
		a.Failures = append(a.Failures, failure)
	}
	for _, expectation := range point.Expectations {
		if expectation.Verdict != results.Met {
			a.Expectations = append(a.Expectations, expectation)
		}
	}
	for _, step := range point.Steps {
		if step.LeftOut != "" {
			a.LeftOut = append(a.LeftOut, leftOut{Stage: step.Stage, Reason: step.LeftOut})
		}
	}
	if a.Failures == nil && a.Expectations == nil && a.LeftOut == nil {
		return 0
	}
	return l.countedPosition(l.embedder.renderOnce("account", a))
}

// position returns where a fragment is in the data, and adds it if it is new.
func (l *list) position(fragment template.HTML) int {
	position, known := l.positions[fragment]
	if !known {
		position = len(l.data.Fragments)
		l.positions[fragment] = position
		l.data.Fragments = append(l.data.Fragments, fragment)
	}
	return position
}

// countedPosition is position for a fragment that no other budget has paid for.
func (l *list) countedPosition(fragment template.HTML) int {
	if _, known := l.positions[fragment]; !known {
		l.bytes += len(fragment)
	}
	return l.position(fragment)
}

func (l *list) addToFirstPage(cells []cellForms) {
	l.firstPage = append(l.firstPage, "<tr>"...)
	for c, forms := range cells {
		if column := l.data.Columns[c]; !column.Hidden {
			l.firstPage = appendCell(l.firstPage, shown{Text: forms[0]}, column.Numeric)
		}
	}
}

func (l *list) view() listView {
	page := table{Rows: template.HTML(l.firstPage)}
	for _, c := range l.data.Columns {
		if !c.Hidden {
			page.Headings = append(page.Headings, heading{Name: c.Name, Numeric: c.Numeric})
		}
	}
	return listView{FirstPage: page, Data: scriptData(l.data), LeftOut: l.data.LeftOut}
}

// scriptData writes JSON for a script element. Only </ and <! could end the element or keep it from ending, and
// escaping every < and > instead would double the size of the tables.
func scriptData(data any) template.JS {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(data) // it holds only text and integers
	return template.JS(strings.NewReplacer("</", `<\/`, "<!", `\u003c!`).Replace(text.String()))
}
