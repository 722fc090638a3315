package plan

import (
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

// This file checks the names and types in every expression, also in those that no point reaches.

// visibility is what the expressions of one part of a spec can see besides the parameters.
type visibility struct {
	stages   bool // the outputs of the points' stages
	summary  bool // those of the summary's stages, and the sweep table
	formulas []spec.Entry
	env      reflect.Type // of an expression that a stage evaluates
}

// checkNames checks the expressions that see parameters alone.
func (c *checker) checkNames() {
	for _, param := range c.spec.Params {
		c.check(param.Node, visibility{})
	}
	for _, line := range c.spec.Sweep.Exclusions() {
		c.checkTruth(line, visibility{})
	}
	for _, stage := range c.spec.Stages {
		c.checkStage(stage, visibility{})
	}
}

// checkFormulas checks what reads stages' outputs, and sorts the expectations by when they can be checked.
func (c *checker) checkFormulas() {
	s := c.spec
	for _, stage := range c.plan.allStages() {
		c.checkNested(stage)
	}
	for _, stage := range s.Summary {
		c.checkStage(stage, visibility{stages: true, summary: true})
	}
	for i, metric := range s.Metrics {
		c.checkFormula(metric, "metric", visibility{stages: true, formulas: s.Metrics[:i]}, nil)
	}
	for i, finding := range s.Findings {
		sees := visibility{stages: true, summary: true, formulas: s.Findings[:i]}
		c.checkFormula(finding, "finding", sees, s.Metrics)
		c.checkOnce(finding.Node)
	}
	for _, expectation := range s.Expect {
		c.checkExpectation(expectation)
	}
}

func (c *checker) checkStage(stage *spec.Stage, sees visibility) {
	c.checkTruth(stage.If, sees)
	for _, node := range []*spec.Node{stage.Caption, stage.Save, stage.Resources} {
		c.check(node, sees)
	}
	for name, node := range stage.Settings {
		syntax := stage.Kind.Field(name).Syntax.Leaf()
		sees.env = syntax.Env
		if syntax.Result == reflect.TypeFor[bool]() && node.Template == nil {
			c.checkTruth(node, sees)
		} else {
			c.check(node, sees)
		}
		if syntax.Form == driver.InputForm && stage.If != nil { // no point may reach it
			c.checkInputsExist(stage, node)
		}
	}
}

func (c *checker) checkInputsExist(stage *spec.Stage, setting *spec.Node) {
	setting.Walk(func(input *spec.Node) {
		if ref, err := ParseReference(input.Text); err == nil && input.Template == nil {
			c.report(input.Place, c.plan.canRead(stage, ref.Stage))
		}
	})
}

func (c *checker) checkFormula(formula spec.Entry, what string, sees visibility, taken []spec.Entry) {
	if c.plan.isParam(formula.Key) || c.among(taken, formula.Key) {
		c.mistakes.Put(formula.KeyPlace.Errorf("%s names a parameter or a metric already", formula.Key).
			WithHint("call the %s something else", what))
	}
	kind := c.check(formula.Node, sees)
	if (kind == reflect.Slice || kind == reflect.Map) && !formula.Broken {
		c.mistakes.Put(formula.Errorf("a %s is one number, text or truth value", what).
			WithHint("pick one, as in table[0].column, or reduce them with len, sum, mean or max"))
	}
}

func (c *checker) checkExpectation(expectation spec.Expectation) {
	nodes := expectation.Expressions()
	readsFinal := func(node *spec.Node) bool { return slices.ContainsFunc(node.Refs(), c.isFinal) }
	if !slices.ContainsFunc(nodes, readsFinal) {
		c.plan.PointExpect = append(c.plan.PointExpect, expectation)
		for _, node := range nodes {
			c.checkTruth(node, visibility{stages: true, formulas: c.spec.Metrics})
		}
		return
	}
	c.plan.FinalExpect = append(c.plan.FinalExpect, expectation)
	for _, node := range nodes {
		c.checkTruth(node, visibility{stages: true, summary: true, formulas: c.spec.Findings})
		c.checkOnce(node)
	}
}

// isFinal reports whether a name has its value only after all points.
func (c *checker) isFinal(ref eval.Ref) bool {
	if c.plan.ReadsStage(ref) {
		return c.plan.stageNamed[ref.Name].InSummary
	}
	return c.among(c.spec.Findings, ref.Name) || c.plan.isTableOfPoints(ref.Name)
}

// among reports whether a name is one of formulas, which are the first so many of the metrics or of the findings.
func (c *checker) among(formulas []spec.Entry, name string) bool {
	return slices.ContainsFunc(c.positions[name], func(i int) bool {
		return i < len(formulas) && formulas[i].Key == name
	})
}

// checkOnce refuses what differs between points in an expression that is evaluated once.
func (c *checker) checkOnce(node *spec.Node) {
	for _, ref := range node.Refs() {
		if err := c.plan.hasOneValue(ref); !node.Broken {
			c.report(node.Place, node.Locate(err))
		}
	}
}

// hasOneValue says why a name cannot be read after all points, or returns nil.
func (p *Plan) hasOneValue(ref eval.Ref) error {
	if p.ReadsStage(ref) {
		stage := p.stageNamed[ref.Name]
		output, known := p.outputs[stage][ref.Member]
		if known && p.varies[stage] && output.Type.Gather == nil {
			return &eval.Error{
				Message: fmt.Sprintf("%s.%s differs from point to point", ref.Name, ref.Member),
				Hint:    "make it a metric, and read that from the table `sweep`",
			}
		}
	} else if p.isParam(ref.Name) {
		_, err := p.Scope(ref.Name, ref.Member)
		return err
	}
	return nil
}

// check type-checks every expression below a node, and marks those that fail.
// It returns the kind of the last one's result.
func (c *checker) check(node *spec.Node, sees visibility) (kind reflect.Kind) {
	examples := func(name, member string) (any, error) { return c.example(eval.Ref{Name: name, Member: member}, sees) }
	node.Walk(func(scalar *spec.Node) {
		var err error
		switch {
		case scalar.Broken:
		case c.mistakes.Full():
			scalar.Broken = true
		case scalar.Expression != nil:
			kind, err = scalar.Expression.Check(examples)
		case scalar.Template != nil:
			err = scalar.Template.Check(examples)
		}
		if err != nil {
			scalar.Broken = true
			c.report(scalar.Place, scalar.Locate(err))
		}
	})
	return kind
}

func (c *checker) checkTruth(node *spec.Node, sees visibility) {
	kind := c.check(node, sees)
	mayBeBool := kind == reflect.Invalid || kind == reflect.Interface || kind == reflect.Bool
	if !mayBeBool && !node.Broken {
		node.Broken = true
		c.mistakes.Put(node.Errorf("this must be true or false").WithHint("compare it with something"))
	}
}

// example returns a value that has the shape of a name's real one. nil stands for anything.
func (c *checker) example(ref eval.Ref, sees visibility) (any, error) {
	p := c.plan
	name := ref.Name
	var fields map[string]int
	if sees.env != nil {
		fields = envFields(sees.env, func(name string) bool { return p.hidesField(name, sees.summary) })
		if i, own := fields[name]; own {
			return reflect.Zero(sees.env.Field(i).Type).Interface(), nil
		}
		if fields == nil && ref.Member == "" {
			return nil, nil // perhaps a column
		}
	}
	stage := p.stageNamed[name]
	stageVisible := stage != nil && sees.stages && (sees.summary || !stage.InSummary)
	switch {
	case stageVisible && p.ReadsStage(ref):
		return c.exampleOutputs(stage, sees.summary), p.checkJoinable(ref)
	case sees.summary && p.isTableOfPoints(name):
		return tableWith(p.columnsOfPoints(name)), nil
	case p.isParam(name) || c.among(sees.formulas, name):
		return nil, nil
	case stageVisible:
		outputs, _ := p.Outputs(stage)
		return nil, &eval.Error{
			Message: name + " is a stage, not a value",
			Hint:    "read one of its outputs: " + joinWords(references(name, outputs), "or"),
		}
	}
	if err := c.whyNotVisible(name, sees); err != nil {
		return nil, err
	}
	if sees.env != nil && fields == nil {
		return nil, nil // perhaps a column that holds maps
	}
	return nil, eval.Unknown(name, append(c.visibleNames(sees), slices.Sorted(maps.Keys(fields))...))
}

func (c *checker) visibleNames(sees visibility) []string {
	names := c.plan.paramNames()
	if sees.summary {
		names = append(names, spec.SweepTable)
	}
	if sees.stages {
		names = append(names, c.plan.StageNames()...)
	}
	for _, formula := range sees.formulas {
		names = append(names, formula.Key)
	}
	return names
}

// whyNotVisible explains a name that the spec has, but that an expression cannot see. For any other it returns nil.
func (c *checker) whyNotVisible(name string, sees visibility) error {
	isMetric := c.among(c.spec.Metrics, name)
	isFinding := c.among(c.spec.Findings, name)
	switch {
	case c.plan.stageNamed[name] != nil:
		return &eval.Error{
			Message: fmt.Sprintf("the outputs of %s are not known here", name),
			Hint: "metrics see stages; findings and the summary's settings also see the summary; " +
				"an input names a stage without ${}",
		}
	case isMetric && sees.summary:
		return &eval.Error{
			Message: name + " is a metric, which has a value at each point",
			Hint:    fmt.Sprintf("read it from the table, as in sweep[0].%s or max(map(sweep, .%[1]s))", name),
		}
	case (isMetric || isFinding && sees.summary) && sees.stages:
		return &eval.Error{
			Message: name + " is not known yet here",
			Hint:    "metrics and findings see those above them, and settings see neither",
		}
	case isMetric || isFinding:
		return &eval.Error{
			Message: name + " is known only after the stages have run",
			Hint:    "settings see parameters; metrics see stages; findings see the summary",
		}
	}
	for _, stage := range c.plan.StageNames() {
		if sees.stages && strings.HasPrefix(stage, name+"-") {
			return &eval.Error{
				Message: "the - in " + stage + " reads as a minus",
				Hint:    "call the stage " + strings.ReplaceAll(stage, "-", "_"),
			}
		}
	}
	return nil
}

var exampleCells = map[stages.CellKind]any{
	stages.IntCells:   0,
	stages.FloatCells: 0,
	stages.BoolCells:  false,
	stages.TextCells:  "",
}

// exampleOutputs returns a stage's outputs as expressions see them, or nil where they are not known.
func (c *checker) exampleOutputs(stage *spec.Stage, fromSummary bool) any {
	outputs, known := c.plan.Outputs(stage)
	if !known {
		return nil
	}
	examples := map[string]any{}
	for _, output := range outputs {
		inner, isInner := c.innerExample(stage, output)
		switch {
		case fromSummary && c.plan.varies[stage]:
			examples[output.Name] = nil // joined over the points, it has another shape
		case isInner:
			examples[output.Name] = inner
		case c.columns[stage] != nil && output.Type == stages.TableType:
			examples[output.Name] = tableWith(c.columns[stage])
		case output.Columns != nil:
			row := map[string]any{}
			for _, column := range output.Columns {
				row[column.Name] = exampleCells[column.Kind]
			}
			examples[output.Name] = []any{row}
		default:
			examples[output.Name] = output.Type.Example
		}
	}
	return examples
}
