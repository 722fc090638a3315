package plan

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/xp/xp/runner/internal/diag"
	"github.com/xp/xp/runner/internal/eval"
	"github.com/xp/xp/runner/internal/spec"
	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/driver"
)

// setting is an evaluated setting.
type setting struct {
	argument any // for the stage
	data     any // for the key
}

// origin says where a piece of a setting came from.
type origin struct {
	label    string
	template *spec.Node // the ${…} that gave it, if any
	excluded string     // the "!pattern"s of the list that it is in
}

// setting evaluates a node by a syntax. It returns nil if the node is missing or empty.
// All points may share what it returns, so that must not be changed.
func (r *resolver) setting(node *spec.Node, syntax *driver.Syntax, label string) (*setting, error) {
	if !node.Given() {
		return nil, nil
	}
	written := writtenSetting{node, syntax}
	if known := r.plan.literals[written]; known != nil {
		return known, nil
	}
	value, err := r.convert(node, syntax, origin{label: label})
	complete := err == nil && !r.partial // a list or a map reports a bad item by r.fail, and not by err
	if complete && r.plan.learning && r.plan.Swept != nil && written.isLiteral() {
		r.plan.literals[written] = value
	}
	return value, err
}

// writtenSetting is a setting as the spec has it, with the syntax that it is read by.
type writtenSetting struct {
	node   *spec.Node
	syntax *driver.Syntax
}

// isLiteral reports whether it holds only numbers, truth values and text, and so is the same at every point.
func (w writtenSetting) isLiteral() bool {
	plainForms := []driver.Form{driver.IntForm, driver.FloatForm, driver.BoolForm, driver.TextForm}
	literal := slices.Contains(plainForms, w.syntax.Leaf().Form)
	w.node.Walk(func(scalar *spec.Node) { literal = literal && scalar.Template == nil && scalar.Expression == nil })
	return literal
}

func (r *resolver) convert(node *spec.Node, syntax *driver.Syntax, from origin) (*setting, error) {
	switch {
	case !node.Given():
		return nil, nil
	case node.Broken:
		return nil, spec.ErrReported
	case syntax.Form == driver.ExprForm && node.Kind == spec.Scalar:
		return r.program(node, syntax)
	case node.Expression != nil && syntax.Form == driver.ListForm: // one expression in place of a list of them
		return r.list(node, syntax.Item, from)
	case node.Template != nil:
		value, err := r.point.evaluate(node, r.scope)
		if err != nil {
			return nil, err
		}
		from.template = node
		return r.convert(spec.FromData(value, node.Place), syntax, from)
	}
	switch syntax.Form {
	case driver.DataForm:
		value, err := r.point.evaluate(node, r.scope)
		if err == nil {
			value, err = eval.Plain(value)
		}
		return &setting{value, value}, err
	case driver.ListForm:
		return r.list(node, syntax.Item, from)
	case driver.MapForm, driver.LabelledForm:
		return r.entries(node, syntax, from)
	}
	if node.Kind != spec.Scalar {
		return nil, node.Errorf("%s takes one value, not %s", from.label, node.Describe()).
			WithHint("to try several, make it a parameter and list them under sweep")
	}
	switch syntax.Form {
	case driver.InputForm:
		return r.input(node, syntax, from)
	case driver.PathForm:
		return r.path(node, syntax, from)
	case driver.ScriptForm:
		return r.script(node)
	}
	value, mistake := scalar(node, syntax, from)
	if mistake != nil {
		return nil, mistake
	}
	if number, isFloat := value.(float64); isFloat {
		return &setting{value, eval.Whole(number)}, nil
	}
	return &setting{value, value}, nil
}

func (r *resolver) list(node *spec.Node, item *driver.Syntax, from origin) (*setting, error) {
	arguments := []any{}
	data := []any{}
	items := node.AsList()
	if item.Keep {
		items, from.excluded = r.splitExclusions(items)
	}
	for i, each := range items {
		within := from
		within.label = from.label + "[" + strconv.Itoa(i) + "]"
		value, err := r.convert(each, item, within)
		if err == nil && value == nil {
			err = each.Errorf("%s is empty", within.label)
		}
		if err != nil {
			r.fail(err)
			continue
		}
		arguments = append(arguments, value.argument)
		data = append(data, value.data)
	}
	return &setting{arguments, data}, nil
}

func (r *resolver) entries(node *spec.Node, syntax *driver.Syntax, from origin) (*setting, error) {
	if node.Kind == spec.Scalar && syntax.Single {
		value, err := r.convert(node, syntax.Item, from)
		if value != nil {
			value = &setting{stages.Labelled[any]{{Value: value.argument}}, value.data}
		}
		return value, err
	}
	if node.Kind != spec.Map {
		return nil, node.Errorf("%s must be a map, not %s", from.label, node.Describe()).
			WithHint("write one `name: value` on each line")
	}
	entries := node.Entries
	if syntax.Form == driver.MapForm {
		entries = node.SortedEntries()
	}
	arguments := stages.Labelled[any]{}
	unordered := map[string]any{}
	ordered := []any{}
	for _, entry := range entries {
		within := from
		within.label += "." + entry.Key
		value, err := r.convert(entry.Node, syntax.Item, within)
		if err != nil {
			r.fail(err)
		} else if value != nil {
			arguments = append(arguments, stages.Entry[any]{Label: entry.Key, Value: value.argument})
			unordered[entry.Key] = value.data
			ordered = append(ordered, []any{entry.Key, value.data})
		}
	}
	if syntax.Form == driver.MapForm {
		return &setting{arguments, unordered}, nil
	}
	return &setting{arguments, ordered}, nil
}

// scalar converts a node to a number, a truth value or text, within the syntax's limits.
func scalar(node *spec.Node, syntax *driver.Syntax, from origin) (any, *diag.Error) {
	switch syntax.Form {
	case driver.TextForm:
		if len(syntax.Choices) > 0 && !slices.Contains(syntax.Choices, node.Text) {
			return nil, node.Errorf("%s cannot be %q", from.label, node.Text).
				WithHint("%s", stages.Suggest(node.Text, syntax.Choices))
		}
		return node.Text, nil
	case driver.BoolForm:
		if _, ok := node.Value.(bool); !ok {
			return nil, wrongScalar(node, syntax, from, "true or false")
		}
		return node.Value, nil
	}
	number, isNumber := stages.Number(node.Value)
	integer, whole := eval.Integer(node.Value)
	var wanted string
	switch {
	case syntax.Form == driver.IntForm && !whole && math.Abs(number) >= 1<<53:
		wanted = "a whole number of at most 15 digits"
	case syntax.Form == driver.IntForm && !whole:
		wanted = "a whole number"
	case !isNumber || math.IsNaN(number) || math.IsInf(number, 0):
		wanted = "a number"
	case syntax.Min != nil && number < *syntax.Min:
		wanted = "at least " + stages.FormatCell(*syntax.Min)
	case syntax.Above != nil && number <= *syntax.Above:
		wanted = "above " + stages.FormatCell(*syntax.Above)
	case syntax.Max != nil && number > *syntax.Max:
		wanted = "at most " + stages.FormatCell(*syntax.Max)
	case syntax.Form == driver.IntForm:
		return integer, nil
	default:
		return number, nil
	}
	return nil, wrongScalar(node, syntax, from, wanted)
}

// wrongScalar is the mistake of a value that is not as wanted. Text where none belongs has some common causes.
func wrongScalar(node *spec.Node, syntax *driver.Syntax, from origin, wanted string) *diag.Error {
	mistake := node.Errorf("%s must be %s, not %s", from.label, wanted, node.Describe())
	_, isText := node.Value.(string)
	switch {
	case !isText:
	case !spec.StaysText(node.Text):
		return mistake.WithHint("leave out the quotes")
	case from.template != nil && strings.Contains(node.Text, ","):
		return mistake.WithHint("to sweep several values, put them in brackets: [%s]", node.Text)
	case from.template == nil && syntax.Form != driver.BoolForm:
		return mistake.WithHint("a parameter or an expression is written ${%s}", strings.Trim(node.Text, "${} "))
	}
	return mistake
}
