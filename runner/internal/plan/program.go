package plan

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"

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
}

func (r *resolver) program(node *spec.Node, syntax *driver.Syntax) (*setting, error) {
	defined := func(name string) bool {
		return r.point.param(name) != nil || r.step.Stage.InSummary && r.stageNamed[name] != nil
	}
	p := &program{result: syntax.Result.Kind(), fields: envFields(syntax.Env, defined), captured: map[eval.Ref]any{}}
	var err error
	if p.expression, err = r.expressionOf(node, p.fields); err != nil {
		return nil, node.Locate(err)
	}
	for _, ref := range p.expression.Refs {
		// In a table any other name may be a column, and so may a swept parameter's in the summary.
		if _, own := p.fields[ref.Name]; own || p.fields == nil && !r.visible(ref) {
			continue
		}
		value, err := r.scope(ref.Name, ref.Member)
		if err == nil {
			value, err = eval.Plain(value)
		}
		if err != nil {
			return nil, node.Locate(err)
		}
		label := ref.Name
		if r.ReadsStage(ref) {
			label += "." + ref.Member
		}
		p.captured[eval.Ref{Name: ref.Name, Member: ref.Member}] = value
		r.keyBy(label, value)
	}
	return &setting{p, p.expression.Text}, nil
}

// expressionOf returns a node's expression. Where the node is ${name} and the parameter holds text, that text is the expression.
func (r *resolver) expressionOf(node *spec.Node, fields map[string]int) (*eval.Expression, error) {
	if t := node.Template; t != nil && t.Whole() && !t.Holes[0].Reads(func(ref eval.Ref) bool { _, own := fields[ref.Name]; return own || !r.visible(ref) }) {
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
		return r.ReadsStage(ref) || param != nil && param.swept == 0
	}
	return param != nil
}

func (r *resolver) keyBy(param string, value any) {
	if _, known := r.step.Params.Get(param); !known {
		r.step.Params = append(r.step.Params, stages.Entry[any]{Label: param, Value: value})
	}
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

func (p *program) Evaluator() func(env any) (any, error) {
	var current any
	evaluate := p.expression.Evaluator(func(name, member string) (any, error) {
		if i, own := p.fields[name]; own {
			return reflect.ValueOf(current).Field(i).Interface(), nil
		}
		row, _ := current.(stages.Row)
		captured, isCaptured := p.captured[eval.Ref{Name: name, Member: member}]
		if cell, isColumn := row[name]; isColumn && (member == "" || !isCaptured) {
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

func coerce(value any, kind reflect.Kind) (any, error) {
	number, isNumber := stages.Number(value)
	switch {
	case kind == reflect.Interface || reflect.ValueOf(value).Kind() == kind:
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

// variable matches a shell's ways to name one: $name, ${name}, ${name:-default}, ${#name} and $((name + 1)).
var (
	variable   = regexp.MustCompile(`\$\{?[#!]?[A-Za-z_]\w*|\$\(\(.*\)\)`)
	identifier = regexp.MustCompile(`[A-Za-z_]\w*`)
)

// script finds the parameters that a script names.
func (r *resolver) script(node *spec.Node) (*setting, error) {
	script := stages.Script{Text: node.Text, Params: map[string]string{}}
	for _, use := range variable.FindAllString(node.Text, -1) {
		for _, name := range identifier.FindAllString(use, -1) {
			_, done := script.Params[name]
			if done || r.point.param(name) == nil && !slices.Contains(r.Swept, name) || r.setsVariable(name) {
				continue
			}
			value, err := r.scope(name, "")
			if err != nil {
				return nil, node.Locate(err)
			}
			script.Params[name] = stages.FormatCell(value)
			r.keyBy(name, value)
			if err := r.implicitPath(name, script.Params[name]); err != nil {
				return nil, node.Errorf("%v", err)
			}
		}
	}
	return &setting{script, script.Text}, nil
}

// setsVariable reports whether a summary stage has its own value for a swept parameter, as a key in one of its maps.
func (r *resolver) setsVariable(name string) bool {
	return !r.visible(eval.Ref{Name: name}) && slices.ContainsFunc(r.step.Stage.Kind.Fields, func(field driver.Field) bool {
		return field.Syntax.Form == driver.MapForm && r.step.Stage.Settings[field.Name].Get(name).Given()
	})
}

// implicitPath keys a step by the content of what a parameter names by an absolute path.
func (r *resolver) implicitPath(name, value string) error {
	if !filepath.IsAbs(value) || filepath.Dir(value) == value {
		return nil
	}
	if info, err := os.Stat(value); err != nil || !info.IsDir() && !info.Mode().IsRegular() {
		return nil
	}
	key := listingKey{written: value, location: value}
	found, err := r.find(key)
	r.step.Paths = append(r.step.Paths, &Path{Path: found, Label: "$" + name, Implicit: true, listing: key})
	return err
}
