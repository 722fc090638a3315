package plan

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/xp/xp/runner/internal/digest"
	"github.com/xp/xp/runner/internal/eval"
	"github.com/xp/xp/runner/internal/spec"
	"github.com/xp/xp/stages"
)

// Point is one set of parameter values.
type Point struct {
	Index int

	plan   *Plan
	params map[string]*param
	steps  []*Step
	items  int  // that its parameters and settings hold
	spent  bool // it has met a limit, so nothing more is evaluated
}

// maxPointItems bounds the memory of a point whose values are each within their own limits.
const maxPointItems = 5_000_000

// evaluate is node.Eval within the limits of a whole point.
func (p *Point) evaluate(node *spec.Node, scope eval.Scope) (any, error) {
	if p.spent {
		return nil, spec.ErrReported
	}
	value, err := node.Eval(scope)
	if err != nil {
		p.spent = p.spent || errors.Is(err, eval.ErrTooSlow)
		return nil, err
	}
	count, err := eval.Items(value)
	if p.items += count; err == nil && p.items > maxPointItems {
		p.spent, err = true, fmt.Errorf("the parameters and settings have more than %d items in all", maxPointItems)
	}
	if err != nil {
		return nil, node.Locate(err)
	}
	return value, nil
}

// sweptSet is a set of swept parameters, by their positions in Plan.Swept.
type sweptSet uint64

const maxSwept = 64

// param is a parameter's value at one point.
type param struct {
	value any
	err   error
	node  *spec.Node // where its value is written
	swept sweptSet   // the swept parameters that it depends on
	busy  bool
}

// param evaluates a parameter on first use. It returns nil if there is none of that name.
func (p *Point) param(name string) *param {
	if known := p.params[name]; known != nil {
		return known
	}
	if known := p.plan.fixed[name]; known != nil {
		return known
	}
	node := p.plan.paramNamed[name]
	if node == nil {
		return nil
	}
	result := &param{node: node, busy: true}
	p.params[name] = result
	reading := reading{point: p}
	result.value, result.err = p.evaluate(node, reading.scope)
	result.busy, result.swept = false, reading.swept
	if i := slices.Index(p.plan.Swept, name); i >= 0 {
		result.swept |= 1 << i // a point that leaves it at its default
	}
	if result.swept == 0 && p.plan.checking && p.plan.Swept != nil {
		p.plan.fixed[name] = result
	}
	return result
}

// reading is a scope of a point's parameters that notes what is read.
type reading struct {
	point *Point
	swept sweptSet
}

func (r *reading) scope(name, _ string) (any, error) {
	param := r.point.param(name)
	switch {
	case param == nil:
		return nil, eval.Unknown(name, r.point.plan.paramNames())
	case param.busy:
		return nil, &eval.Error{Message: fmt.Sprintf("the parameter %s depends on itself", name)}
	}
	r.swept |= param.swept
	return param.value, param.err
}

func (p *Plan) isParam(name string) bool {
	return p.paramNamed[name] != nil || slices.Contains(p.Swept, name)
}

func (p *Plan) paramNames() []string {
	names := slices.AppendSeq(slices.Clone(p.Swept), maps.Keys(p.paramNamed))
	slices.Sort(names)
	return slices.Compact(names)
}

// Scope gives the point's parameters to an expression.
func (p *Point) Scope(name, member string) (any, error) {
	return (&reading{point: p}).scope(name, member)
}

// Swept returns the swept parameters' values.
func (p *Point) Swept() stages.Labelled[any] {
	values := make(stages.Labelled[any], len(p.plan.Swept))
	for i, name := range p.plan.Swept {
		values[i] = stages.Entry[any]{Label: name, Value: p.param(name).value}
	}
	return values
}

// Params returns the swept parameters, and then the others that are single values.
func (p *Point) Params() stages.Labelled[any] {
	values := p.Swept()
	for _, declared := range p.plan.Spec.Params {
		if value := p.param(declared.Key).value; eval.Single(value) && !slices.Contains(p.plan.Swept, declared.Key) {
			values = append(values, stages.Entry[any]{Label: declared.Key, Value: value})
		}
	}
	return values
}

// Label names the point, such as size=8,seed=1. It is safe as a folder's name on every file system, and no two points
// share one, even where case is ignored: a label that does not spell its values out exactly ends in a hash of them.
func (p *Point) Label() string {
	const longest = 100
	var label []byte
	exact := true
	for _, param := range p.Swept() {
		label = append(label, param.Label+"="...)
		text := stages.FormatCell(param.Value)
		if _, isText := param.Value.(string); isText && !spec.StaysText(text) || !eval.Single(param.Value) || strings.HasSuffix(text, ".") {
			exact = false
		}
		for _, c := range text[:min(len(text), longest)] {
			upper := 'A' <= c && c <= 'Z'
			if !upper && !strings.ContainsRune("abcdefghijklmnopqrstuvwxyz0123456789._+-", c) {
				c, exact = '_', false
			}
			label, exact = append(label, byte(c)), exact && !upper
		}
		label = append(label, ',')
	}
	label = label[:max(0, len(label)-1)]
	if exact && len(label) <= longest {
		return string(label)
	}
	var values digest.Key
	for _, param := range p.Swept() {
		values.Add(eval.Canonical(param.Value))
	}
	return string(label[:min(len(label), longest)]) + "~" + values.Sum().String()[:16]
}

// Steps returns the point's steps, each after those that it needs.
func (p *Point) Steps() []*Step {
	if p.steps == nil {
		p.steps = p.graph().steps()
	}
	return p.steps
}

// Truth evaluates a node that must be true or false.
func Truth(node *spec.Node, scope eval.Scope) (bool, error) {
	value, err := Compute(node, scope)
	truth, isBool := value.(bool)
	if err == nil && !isBool {
		err = node.Errorf("this must be true or false, not %s", eval.Describe(value)).WithHint("compare it with something")
	}
	return truth, err
}

// Compute evaluates a node that is always an expression.
func Compute(node *spec.Node, scope eval.Scope) (any, error) {
	if node.Broken {
		return nil, spec.ErrReported
	}
	value, err := node.Expression.Eval(scope)
	return value, node.Locate(err)
}
