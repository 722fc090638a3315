package plan

import (
	"errors"
	"fmt"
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

	plan    *Plan
	params  map[string]*param
	steps   []*Step
	items   int  // that its parameters and settings hold
	spent   bool // it has met a limit, so nothing more is evaluated
	checked bool // its stages' own checks have passed before, and need not run again
}

// maxPointItems bounds the memory of a point whose values are each within their own limits.
const maxPointItems = 5_000_000

// evaluate is node.Eval within the limits of a whole point.
func (p *Point) evaluate(node *spec.Node, scope eval.Scope) (any, error) {
	if p.spent {
		return nil, spec.ErrReported
	}
	value, err := node.Eval(scope)
	if errors.Is(err, eval.ErrTooSlow) {
		p.spent = true
	}
	if err != nil {
		return nil, err
	}
	count, err := eval.Items(value)
	p.items += count
	if err != nil {
		return nil, node.Locate(err)
	}
	if p.items > maxPointItems {
		p.spent = true
		return nil, node.Errorf("the parameters and settings have more than %d items in all", maxPointItems)
	}
	return value, nil
}

// sweptSet is a set of swept parameters, by their positions in Plan.Swept.
type sweptSet uint64

const maxSwept = 64

// param is a parameter's value at one point.
type param struct {
	value      any
	err        error
	node       *spec.Node // where its value is written
	swept      sweptSet   // the swept parameters that it depends on
	evaluating bool
}

// param evaluates a parameter on first use. It returns nil if there is none of that name.
func (p *Point) param(name string) *param {
	if known := p.params[name]; known != nil {
		return known
	}
	if known := p.plan.fixedParams[name]; known != nil {
		return known
	}
	node := p.plan.paramNamed[name]
	if node == nil {
		return nil
	}
	result := &param{node: node, evaluating: true}
	p.params[name] = result
	reads := reading{point: p}
	result.value, result.err = p.evaluate(node, reads.scope)
	result.evaluating = false
	result.swept = reads.swept
	if i := slices.Index(p.plan.Swept, name); i >= 0 {
		result.swept |= 1 << i // a point that leaves it at its default
	}
	// Until the sweep is expanded, it is not known which parameters vary.
	if result.swept == 0 && p.plan.checking && p.plan.Swept != nil {
		p.plan.fixedParams[name] = result
	}
	return result
}

// reading is a scope of a point's parameters that notes which swept ones are read.
type reading struct {
	point *Point
	swept sweptSet
}

func (r *reading) scope(name, _ string) (any, error) {
	param := r.point.param(name)
	switch {
	case param == nil:
		return nil, eval.Unknown(name, r.point.plan.paramNames())
	case param.evaluating:
		return nil, &eval.Error{Message: fmt.Sprintf("the parameter %s depends on itself", name)}
	}
	r.swept |= param.swept
	return param.value, param.err
}

// fixedScope is scope for the summary, where a parameter that differs between points has no value.
func (r *reading) fixedScope(name, member string) (any, error) {
	param := r.point.param(name)
	if slices.Contains(r.point.plan.Swept, name) || param != nil && param.swept != 0 {
		return nil, &eval.Error{
			Message: name + " differs from point to point, so it has no one value here",
			Hint:    "read it from a table, as in top.table[0]." + name,
		}
	}
	return r.scope(name, member)
}

// Scope gives the point's parameters to an expression.
func (p *Point) Scope(name, member string) (any, error) {
	return (&reading{point: p}).scope(name, member)
}

// Scope gives expressions the parameters that are the same at every point.
func (p *Plan) Scope(name, member string) (any, error) {
	return (&reading{point: p.basePoint()}).fixedScope(name, member)
}

// Swept returns the swept parameters' values.
func (p *Point) Swept() stages.Labelled[any] {
	values := make(stages.Labelled[any], len(p.plan.Swept))
	for i, name := range p.plan.Swept {
		values[i] = stages.Entry[any]{Label: name, Value: p.param(name).value}
	}
	return values
}

// Params returns the swept parameters, and then the others that are single values: the columns of the sweep's table.
func (p *Point) Params() stages.Labelled[any] { return p.paramsWhere(eval.Single) }

// AllParams is like Params, but includes the lists and maps that are not swept.
func (p *Point) AllParams() stages.Labelled[any] {
	return p.paramsWhere(func(any) bool { return true })
}

func (p *Point) paramsWhere(include func(value any) bool) stages.Labelled[any] {
	values := p.Swept()
	for _, declared := range p.plan.Spec.Params {
		value := p.param(declared.Key).value
		if include(value) && !slices.Contains(p.plan.Swept, declared.Key) {
			values = append(values, stages.Entry[any]{Label: declared.Key, Value: value})
		}
	}
	return values
}

const longestLabel = 100

// Label names the point, such as size=8,seed=1. It is safe as a folder's name on every file system, and no two points
// share one, even where case is ignored: a label that does not spell its values out exactly ends in a hash of them.
func (p *Point) Label() string {
	label := make([]byte, 0, longestLabel)
	exact := true
	for i, name := range p.plan.Swept {
		if i > 0 {
			label = append(label, ',')
		}
		text, spellsOut := labelText(p.param(name).value)
		label = append(label, name+"="+text...)
		exact = exact && spellsOut
	}
	if exact && len(label) <= longestLabel {
		return string(label)
	}
	var values digest.Key
	for _, param := range p.Swept() {
		values.Add(eval.Canonical(param.Value))
	}
	return string(label[:min(len(label), longestLabel)]) + "~" + values.Sum().String()[:16]
}

// labelText writes a value in characters that are safe in a folder's name, and says whether no other value
// has the same text, even where case is ignored.
func labelText(value any) (text string, exact bool) {
	text = eval.Text(value)
	safe := strings.Map(func(c rune) rune {
		if 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9' || strings.ContainsRune("._+-", c) {
			return c
		}
		return '_'
	}, text[:min(len(text), longestLabel)])
	_, isText := value.(string)
	looksLikeAnotherType := isText && !spec.StaysText(text)
	droppedByWindows := strings.HasSuffix(text, ".")
	return safe, safe == text && text == strings.ToLower(text) && !looksLikeAnotherType && !droppedByWindows
}

// Steps returns the point's steps, each after those that it needs.
func (p *Point) Steps() []*Step {
	if p.steps == nil {
		p.steps = resolveAll(p.plan.Spec.Stages, p, nil)
	}
	return p.steps
}

// Truth evaluates a node that must be true or false.
func Truth(node *spec.Node, scope eval.Scope) (bool, error) {
	value, err := Compute(node, scope)
	if err != nil {
		return false, err
	}
	return truthOf(node, value)
}

func truthOf(node *spec.Node, value any) (bool, error) {
	truth, isBool := value.(bool)
	if !isBool {
		return false, node.Errorf("this must be true or false, not %s", eval.Describe(value)).
			WithHint("compare it with something")
	}
	return truth, nil
}

// Compute evaluates a node that is always an expression.
func Compute(node *spec.Node, scope eval.Scope) (any, error) {
	if node.Broken {
		return nil, spec.ErrReported
	}
	value, err := node.Expression.Eval(scope)
	return value, node.Locate(err)
}
