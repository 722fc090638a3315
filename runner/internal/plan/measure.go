package plan

import (
	"errors"
	"slices"
	"strings"

	"github.com/xp/xp/runner/internal/diag"
	"github.com/xp/xp/runner/internal/eval"
	"github.com/xp/xp/runner/internal/spec"
	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/driver"
)

// ErrAbort marks an error of a [View] that is no fault of the expression, such as an interrupt. It ends the measuring.
var ErrAbort = errors.New("aborted")

// Measures is what a point's metrics and expectations came to, or the findings and theirs.
type Measures struct {
	Metrics      stages.Labelled[any] // in the spec's order; nil where one is empty or failed
	Bases        []Basis              // one for each metric
	Expectations []Expectation
	Problems     []Problem
}

// Basis is what a metric has read, also through other metrics.
type Basis struct {
	Outputs []Reference
	Params  []string // each with its value
	// Fields has the names that it may have read in a table's rows, unless it ComputesFields and so may have read any.
	Fields         []string
	ComputesFields bool
}

func (b *Basis) add(other Basis) {
	b.Outputs = appendNew(b.Outputs, other.Outputs)
	b.Params = appendNew(b.Params, other.Params)
	b.Fields = appendNew(b.Fields, other.Fields)
	b.ComputesFields = b.ComputesFields || other.ComputesFields
}

func appendNew[T comparable](list, more []T) []T {
	for _, item := range more {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}

// Expectation is what became of one line of expect.
type Expectation struct {
	Text    string
	Verdict Verdict
	Detail  string // why it is not met, or does not apply
}

// Verdict says whether an expectation holds. The words are those of the manifest.
type Verdict string

const (
	Met     Verdict = "met"
	Unmet   Verdict = "unmet"
	Skipped Verdict = "skipped"
)

// Problem is a metric, finding or expectation that could not be evaluated, or an expectation that is unmet.
type Problem struct {
	Of    string // the name of the metric or finding, or "expect"
	Err   *diag.Error
	Unmet bool // the expectation is merely unmet, which does not make its point a failed one
}

// Measure evaluates the point's metrics and expectations.
func (p *Point) Measure(view View) (Measures, error) {
	if len(p.plan.Spec.Metrics) == 0 && len(p.plan.PointExpect) == 0 {
		return Measures{}, nil
	}
	return newMeasurer(p.plan, p.Scope, view).measure(p.plan.Spec.Metrics, p.plan.PointExpect)
}

// MeasureSummary evaluates the findings, and the expectations that are checked once.
func (p *Plan) MeasureSummary(view View) (Measures, error) {
	return newMeasurer(p, p.Scope, view).measure(p.Spec.Findings, p.FinalExpect)
}

// MeasuredOutputs returns the outputs that [Point.Measure] may view, each once.
func (p *Plan) MeasuredOutputs() []Reference { return p.outputsReadBy(p.Spec.Metrics, p.PointExpect) }

// SummaryMeasuredOutputs returns the outputs that [Plan.MeasureSummary] may view, each once.
// The sweep table is the stage "sweep", without an output.
func (p *Plan) SummaryMeasuredOutputs() []Reference {
	return p.outputsReadBy(p.Spec.Findings, p.FinalExpect)
}

func (p *Plan) outputsReadBy(formulas []spec.Entry, expectations []spec.Expectation) []Reference {
	var outputs []Reference
	seen := map[Reference]bool{}
	for _, node := range expressionsOf(formulas, expectations) {
		for _, ref := range node.Refs() {
			if output, reads := p.outputOf(ref); reads && !seen[output] {
				seen[output] = true
				outputs = append(outputs, output)
			}
		}
	}
	return outputs
}

// findReadInFull notes the outputs of which an expression needs more than the length or single rows.
func (p *Plan) findReadInFull() {
	for _, node := range expressionsOf(slices.Concat(p.Spec.Metrics, p.Spec.Findings), p.Spec.Expect) {
		for _, ref := range node.Refs() {
			if output, reads := p.outputOf(ref); reads && !ref.ByPosition {
				p.readInFull[output] = true
			}
		}
	}
}

// outputOf returns the output that a name in an expression reads, if it reads one.
func (p *Plan) outputOf(ref eval.Ref) (output Reference, reads bool) {
	if p.ReadsStage(ref) {
		return Reference{Stage: ref.Name, Output: ref.Member}, true
	}
	return p.tableOfPoints(ref.Name)
}

func expressionsOf(formulas []spec.Entry, expectations []spec.Expectation) []*spec.Node {
	var nodes []*spec.Node
	for _, formula := range formulas {
		nodes = append(nodes, formula.Node)
	}
	for _, expectation := range expectations {
		nodes = append(nodes, expectation.Expressions()...)
	}
	return nodes
}

// measurer evaluates the metrics and expectations of one point, or those of the summary.
type measurer struct {
	plan   *Plan
	params eval.Scope
	view   View

	result  Measures
	metrics map[string]metricValue
	viewed  map[Reference]any
	aborted error
	// readEmpty is whether the expression in hand has read a metric that is empty.
	readEmpty bool
	basis     Basis             // of the metric in hand
	noted     map[eval.Ref]bool // the parameters in basis, which a loop may read many times
}

type metricValue struct {
	value  any
	basis  Basis
	absent bool // it failed, or needs a stage that has no result; what reads it is skipped
}

func newMeasurer(plan *Plan, params eval.Scope, view View) *measurer {
	return &measurer{
		plan: plan, params: params, view: view,
		metrics: map[string]metricValue{}, viewed: map[Reference]any{}, noted: map[eval.Ref]bool{},
	}
}

func (m *measurer) measure(formulas []spec.Entry, expectations []spec.Expectation) (Measures, error) {
	for _, formula := range formulas {
		m.basis = Basis{}
		clear(m.noted)
		metric := m.metric(formula)
		if !formula.Broken {
			fields, computed := formula.Expression.Fields()
			m.basis.add(Basis{Fields: fields, ComputesFields: computed})
		}
		metric.basis = m.basis
		m.result.Bases = append(m.result.Bases, metric.basis)
		m.metrics[formula.Key] = metric
		m.result.Metrics = append(m.result.Metrics, stages.Entry[any]{Label: formula.Key, Value: metric.value})
	}
	for _, expectation := range expectations {
		verdict, detail := m.verdict(expectation)
		m.result.Expectations = append(m.result.Expectations, Expectation{expectation.Text(), verdict, detail})
	}
	if m.aborted != nil {
		return Measures{}, m.aborted
	}
	return m.result, nil
}

func (m *measurer) metric(formula spec.Entry) metricValue {
	m.readEmpty = false
	value, err := Compute(formula.Node, m.notingScope)
	if err == nil && !eval.Single(value) {
		err = formula.Errorf("it must be one number, text or truth value, not %s", eval.Describe(value))
	}
	if _, spells := driver.SpelledNumber(value); spells && m.plan.Goal != nil && m.plan.Goal.Metric == formula.Key {
		err = formula.Errorf("the sweep needs a number to improve, and this is text; %s", driver.NumericTextHint)
	}
	switch {
	case err == nil:
		// A metric goes through files that do not tell 1.0 from 1, and must be the same whether or not it has.
		if x, isFloat := value.(float64); isFloat {
			value = eval.Whole(x)
		}
		return metricValue{value: value}
	case isAbsent(err):
		return metricValue{absent: true}
	case m.readEmpty: // what is computed from an empty metric is empty too
		return metricValue{}
	}
	m.result.Problems = append(m.result.Problems, Problem{Of: formula.Key, Err: formula.Wrap(err)})
	return metricValue{absent: true}
}

func (m *measurer) verdict(expectation spec.Expectation) (verdict Verdict, detail string) {
	for _, node := range expectation.Expressions() {
		m.readEmpty = false
		holds, err := m.holds(node)
		switch {
		case isAbsent(err):
			return Skipped, ""
		case errors.Is(err, eval.ErrEmptyValue) || err != nil && m.readEmpty:
			return m.unmet(node, "this reads a value that is empty")
		case err != nil:
			m.result.Problems = append(m.result.Problems, Problem{Of: "expect", Err: node.Wrap(err)})
			return Unmet, diag.Sentence(err)
		case !holds && node != expectation.That:
			return Skipped, m.valuesRead(node.Expression)
		case !holds:
			return m.unmet(node, "this is false")
		}
	}
	return Met, ""
}

// holds evaluates an expectation or its condition. A result that is empty must not pass a comparison,
// but a parameter that is empty was meant to be.
func (m *measurer) holds(node *spec.Node) (bool, error) {
	isEmptyParam := func(ref eval.Ref) bool {
		if !m.plan.isParam(ref.Name) {
			return false
		}
		value, _ := m.params(ref.Name, ref.Member)
		if entries, isMap := value.(eval.Map); isMap && ref.Member != "" {
			value, _ = entries.Get(ref.Member)
		}
		return value == nil
	}
	if node.Expression.Reads(isEmptyParam) {
		return Truth(node, m.scope)
	}
	value, err := node.Expression.EvalStrict(m.scope)
	if err != nil {
		return false, node.Locate(err)
	}
	if value == nil {
		return false, eval.ErrEmptyValue
	}
	return truthOf(node, value)
}

func (m *measurer) unmet(node *spec.Node, message string) (verdict Verdict, detail string) {
	detail = m.valuesRead(node.Expression)
	err := node.Errorf("%s", message).WithHint("%s", detail)
	m.result.Problems = append(m.result.Problems, Problem{Of: "expect", Err: err, Unmet: true})
	return Unmet, detail
}

// isAbsent reports whether an expression read a stage that has no result.
func isAbsent(err error) bool { return errors.Is(err, ErrEmpty) || errors.Is(err, ErrLater) }

// notingScope is scope, and adds what is read to the basis.
func (m *measurer) notingScope(name, member string) (any, error) {
	value, err := m.scope(name, member)
	ref := eval.Ref{Name: name, Member: member}
	metric, isMetric := m.metrics[name]
	switch output, isOutput := m.plan.outputOf(ref); {
	case isMetric && !m.plan.ReadsStage(ref):
		m.basis.add(metric.basis)
	case isOutput:
		m.basis.add(Basis{Outputs: []Reference{output}})
	case !m.noted[ref]:
		m.noted[ref] = true
		read := value
		if entries, isMap := value.(eval.Map); isMap && member != "" {
			read, _ = entries.Get(member)
		}
		m.basis.add(Basis{Params: []string{name + "." + member + "=" + eval.Canonical(read)}})
	}
	return value, err
}

// scope sees stages, the metrics so far, and parameters.
func (m *measurer) scope(name, member string) (any, error) {
	if m.plan.ReadsStage(eval.Ref{Name: name, Member: member}) {
		value, err := m.viewOnce(Reference{Stage: name, Output: member})
		return map[string]any{member: value}, err
	}
	if metric, known := m.metrics[name]; known {
		if metric.absent {
			return nil, ErrEmpty
		}
		m.readEmpty = m.readEmpty || metric.value == nil
		return metric.value, nil
	}
	if table, found := m.plan.tableOfPoints(name); found {
		return m.viewOnce(table)
	}
	return m.params(name, member)
}

func (m *measurer) viewOnce(output Reference) (any, error) {
	if m.aborted != nil {
		return nil, m.aborted
	}
	if value, known := m.viewed[output]; known {
		return value, nil
	}
	value, err := m.view(output.Stage, output.Output)
	if m.plan.readInFull[output] {
		value, err = inFull(value, err)
	}
	if err == nil {
		m.viewed[output] = value
	} else if errors.Is(err, ErrAbort) && !isAbsent(err) {
		m.aborted = err
	}
	return value, err
}

// inFull turns a table that a [View] has returned into a list of rows.
func inFull(value any, err error) (any, error) {
	if table, isTable := value.(*stages.Table); isTable && err == nil {
		return table.View()
	}
	return value, err
}

// valuesRead lists the single values that an expression reads, so that one can see why it is false.
func (m *measurer) valuesRead(expression *eval.Expression) string {
	var facts []string
	for _, ref := range expression.Refs {
		name := ref.Name
		value, err := m.scope(ref.Name, ref.Member)
		if owner, isMap := eval.AsMap(value); isMap && ref.Member != "" {
			name += "." + ref.Member
			value, _ = owner.Get(ref.Member)
		}
		if _, isRows := value.(eval.Rows); err != nil || isRows || !eval.Single(value) {
			continue
		}
		fact := name + " = " + eval.Text(value)
		if value == nil {
			fact = name + " is empty"
		}
		if !slices.Contains(facts, fact) {
			facts = append(facts, fact)
		}
	}
	return strings.Join(facts, ", ")
}
