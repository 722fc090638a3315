package plan

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/xp/xp/runner/internal/eval"
	"github.com/xp/xp/runner/internal/spec"
	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/driver"
)

// program is an expression that a stage evaluates, with the values of the parameters that it reads.
type program struct {
	expression *eval.Expression
	result     reflect.Kind
	fields     map[string]int // of the Env, where that is a struct
	captured   map[eval.Ref]any
	outputs    map[eval.Ref]bool // those of captured that are stages' outputs
}

func (r *resolver) program(node *spec.Node, syntax *driver.Syntax) (*setting, error) {
	fields := envFields(syntax.Env, func(name string) bool { return r.plan.hidesField(name, r.step.Stage.InSummary) })
	expression, err := r.expressionOf(node, fields)
	if err != nil {
		return nil, node.Locate(err)
	}
	p := &program{expression: expression, result: syntax.Result.Kind(), fields: fields, captured: map[eval.Ref]any{}}
	p.outputs = map[eval.Ref]bool{}
	for _, ref := range p.expression.Refs {
		// In a table any other name may be a column, and so may a swept parameter's in the summary.
		_, isField := p.fields[ref.Name]
		if isField || p.fields == nil && !r.visible(ref) {
			continue
		}
		value, err := r.scope(ref.Name, ref.Member)
		if err == nil {
			value, err = eval.Data(value)
		}
		if err != nil {
			return nil, node.Locate(err)
		}
		read := eval.Ref{Name: ref.Name, Member: ref.Member}
		label := ref.Name
		if r.plan.ReadsStage(ref) {
			label += "." + ref.Member
			p.outputs[read] = true
		}
		p.captured[read] = value
		r.keyBy(label, value)
	}
	return &setting{p, p.expression.Text}, nil
}

// expressionOf returns a node's expression.
// Where the node is ${name} and the parameter holds text, that text is the expression.
func (r *resolver) expressionOf(node *spec.Node, fields map[string]int) (*eval.Expression, error) {
	knownOnlyToStage := func(ref eval.Ref) bool {
		_, own := fields[ref.Name]
		return own || !r.visible(ref)
	}
	template := node.Template
	if template != nil && template.Whole() && !template.Holes[0].Reads(knownOnlyToStage) {
		value, err := node.Eval(r.scope)
		if err != nil {
			return nil, err
		}
		if text, isText := value.(string); isText {
			return eval.ParseBare(text)
		}
	}
	if node.Expression != nil {
		return node.Expression, nil
	}
	return eval.ParseBare(node.Text)
}

// visible reports whether the step's scope has one value for a name.
func (r *resolver) visible(ref eval.Ref) bool {
	param := r.point.param(ref.Name)
	if r.step.Stage.InSummary {
		return r.plan.ReadsStage(ref) || param != nil && param.swept == 0
	}
	return param != nil
}

func (r *resolver) keyBy(param string, value any) {
	if _, known := r.step.Params.Get(param); !known {
		r.step.Params = append(r.step.Params, stages.Entry[any]{Label: param, Value: value})
	}
}

// hidesField reports whether the spec defines a name that a stage's expressions can see.
func (p *Plan) hidesField(name string, inSummary bool) bool {
	return p.isParam(name) || inSummary && p.stageNamed[name] != nil
}

// envFields returns the positions of a struct's fields by their names in expressions, or nil for a table's row.
// A field that is tagged `yields` is left out where the spec has defined its name.
func envFields(env reflect.Type, defined func(name string) bool) map[string]int {
	if env.Kind() != reflect.Struct {
		return nil
	}
	fields := map[string]int{}
	for field := range env.Fields() {
		name := field.Tag.Get("expr")
		hidden := field.Tag.Get("yields") != "" && defined(name)
		if name != "" && !hidden {
			fields[name] = field.Index[0]
		}
	}
	return fields
}

func (p *program) Text() string { return p.expression.Text }

func (p *program) Reads(name string) bool {
	return p.expression.Reads(func(ref eval.Ref) bool { return ref.Name == name })
}

func (p *program) Evaluator() func(env any) (any, error) {
	var current any
	evaluate := p.expression.Evaluator(func(name, member string) (any, error) {
		if i, own := p.fields[name]; own {
			return reflect.ValueOf(current).Field(i).Interface(), nil
		}
		row, _ := current.(stages.Row)
		if cell, isKey := keyColumn(row, name, member); isKey {
			return map[string]any{member: cell}, nil
		}
		read := eval.Ref{Name: name, Member: member}
		captured, isCaptured := p.captured[read]
		cell, isColumn := row[name]
		// A column hides a parameter of its name, unless only the parameter can have the key that is read.
		hides := member == "" || mayHoldMap(cell) && !p.outputs[read]
		if isColumn && (hides || !isCaptured) {
			return cell, nil
		}
		if !isCaptured {
			return nil, eval.Unknown(name, slices.Sorted(maps.Keys(row)))
		}
		return captured, nil
	})
	return func(env any) (any, error) {
		current = env
		value, err := evaluate()
		if err == nil {
			value, err = coerce(value, p.result)
		}
		if err != nil {
			return nil, fmt.Errorf("in `%s`: %w", p.Text(), err)
		}
		return value, nil
	}
}

// mayHoldMap reports whether a cell has a map as JSON text, or is empty.
func mayHoldMap(cell any) bool {
	text, _ := cell.(string)
	return cell == nil || strings.HasPrefix(text, "{")
}

// keyColumn returns the cell of a column such as hp.depth, which an expression reads as a member of hp.
func keyColumn(row stages.Row, name, member string) (cell any, found bool) {
	if member == "" {
		return nil, false
	}
	cell, found = row[name+"."+member]
	return cell, found
}

// coerce converts an expression's result to the kind that its stage expects.
func coerce(value any, kind reflect.Kind) (any, error) {
	number, isNumber := stages.Number(value)
	switch {
	case kind == reflect.Interface:
		return eval.Plain(value)
	case reflect.ValueOf(value).Kind() == kind:
		return value, nil
	case kind == reflect.Float64 && isNumber:
		return number, nil
	case kind == reflect.String:
		return stages.FormatCell(value), nil
	case kind == reflect.Bool:
		return nil, errors.New("it must be true or false, not " + eval.Describe(value))
	}
	return nil, errors.New("it must be a number, not " + eval.Describe(value))
}
