package plan

import (
	"errors"
	"fmt"
	"slices"
	"strings"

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
	atLimit bool // it has met a limit, so nothing more is evaluated
	trusted bool // its stages' own checks have passed before, and need not run again

	exclude []*spec.Node // of the members of unions that it belongs to
	search  *axis        // the one that proposes its values, if any
	trial   int          // its step along that
}

// maxPointItems bounds the memory of a point whose values are each within their own limits.
const maxPointItems = 5_000_000

// evaluate is node.Eval within the limits of a whole point.
func (p *Point) evaluate(node *spec.Node, scope eval.Scope) (any, error) {
	if p.atLimit {
		return nil, spec.ErrReported
	}
	value, err := node.Eval(scope)
	if errors.Is(err, eval.ErrTooSlow) {
		p.atLimit = true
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
		p.atLimit = true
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
	own        sweptSet   // those of them that its default depends on
	evaluating bool
	absent     bool     // a swept key that the map does not have at this point
	columns    []string // of an imported table, if they are known
	round      round    // that an imported table, or a value taken from one, comes from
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
		if i, isImport := spec.ImportIndex(name); isImport && i < len(p.plan.imports) {
			return p.plan.imports[i]
		}
		return p.keyAtDefault(name)
	}
	result := &param{node: node, evaluating: true}
	p.params[name] = result
	reader := paramReader{point: p}
	result.value, result.err = p.evaluate(node, reader.scope)
	result.evaluating = false
	result.swept = reader.swept
	result.own = reader.swept
	p.setKeys(result, p.plan.sweptKeys[name])
	if i := slices.Index(p.plan.Swept, name); i >= 0 {
		result.swept |= 1 << i // a point that leaves it at its default
	}
	// Until the sweep is expanded, it is not known which parameters vary.
	if result.swept == 0 && p.plan.learning && p.plan.Swept != nil {
		p.plan.fixedParams[name] = result
	}
	return result
}

// paramReader gives expressions a point's parameters, and notes which swept ones they read.
type paramReader struct {
	point *Point
	swept sweptSet
}

func (r *paramReader) scope(name, member string) (any, error) {
	param := r.point.param(name)
	switch {
	case param == nil:
		return nil, eval.Unknown(name, r.point.plan.paramNames())
	case param.evaluating:
		return nil, &eval.Error{Message: fmt.Sprintf("the parameter %s depends on itself", name)}
	}
	// Reading hp.depth does not depend on a swept hp.rate, but does on all that the default of hp reads.
	r.swept |= param.swept &^ r.point.plan.otherKeys(name, member)
	r.swept |= param.own
	return param.value, param.err
}

// summaryScope is scope for the summary, where a parameter that differs between points has no value.
func (r *paramReader) summaryScope(name, member string) (any, error) {
	own := paramReader{point: r.point}
	_, _ = own.scope(name, member) // any error comes again below
	if slices.Contains(r.point.plan.Swept, name) || own.swept != 0 {
		return nil, &eval.Error{
			Message: name + " differs from point to point, so it has no one value here",
			Hint:    "read it from a table, as in top.table[0]." + name,
		}
	}
	return r.scope(name, member)
}

// Scope gives the point's parameters to an expression.
func (p *Point) Scope(name, member string) (any, error) {
	return (&paramReader{point: p}).scope(name, member)
}

// Scope gives expressions the parameters that are the same at every point.
func (p *Plan) Scope(name, member string) (any, error) {
	return (&paramReader{point: p.basePoint()}).summaryScope(name, member)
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

// LeavesOut reports whether a stage, which may be an inner one such as cv.fit, is known not to run at the point.
func (p *Point) LeavesOut(stage string) bool {
	outer, inner, isInner := strings.Cut(stage, ".")
	steps := p.Steps()
	i := slices.IndexFunc(steps, func(step *Step) bool { return step.Stage.Name == outer })
	switch {
	case i < 0: // it is in the summary
		return false
	case steps[i].LeftOut.IsFinal():
		return true
	case !isInner || steps[i].Inner == nil:
		return false
	}
	for point := range steps[i].Inner.Points() {
		if !point.LeavesOut(inner) {
			return false
		}
	}
	return true
}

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

// Steps returns the point's steps, each after those that it needs.
func (p *Point) Steps() []*Step {
	if p.steps == nil {
		p.steps = resolveAll(p.plan.Spec.Stages, p, nothingYet)
	}
	return p.steps
}

// StepsSeeing is Steps once some stages have run. An inner spec that takes a value from an output is left out as Later
// for as long as view answers ErrLater.
func (p *Point) StepsSeeing(view View) []*Step { return resolveAll(p.plan.Spec.Stages, p, view) }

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
