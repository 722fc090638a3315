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

// ReadsStage reports whether a name means a stage. A stage may share its name with a parameter or a metric: it is
// meant where an output is read from it, unless the parameter is a map with that key.
func (p *Plan) ReadsStage(ref eval.Ref) bool {
	return p.stageNamed[ref.Name] != nil && ref.Member != "" && p.paramNamed[ref.Name].Get(ref.Member) == nil
}

func refsOf(scalar *spec.Node) (refs []eval.Ref) {
	if scalar.Expression != nil {
		return scalar.Expression.Refs
	}
	if scalar.Template != nil {
		for _, hole := range scalar.Template.Holes {
			refs = append(refs, hole.Refs...)
		}
	}
	return refs
}

// sight is what the expressions of one part of a spec can see besides the parameters.
type sight struct {
	stages, summary bool
	formulas        []spec.Entry
	env             reflect.Type // of an expression that a stage evaluates
}

// examples returns a scope of values that have the shapes of the real ones.
func (c checker) examples(sees sight) eval.Scope {
	return func(name, member string) (any, error) {
		var known []string // besides the parameters and formulas
		if sees.summary {
			known = append(known, spec.SweepTable)
		}
		if sees.env != nil {
			fields := envFields(sees.env, func(name string) bool { return c.isParam(name) || sees.stages && c.stageNamed[name] != nil })
			if i, own := fields[name]; own {
				return reflect.Zero(sees.env.Field(i).Type).Interface(), nil
			} else if fields == nil && member == "" {
				return nil, nil // perhaps a column
			}
			known = append(known, slices.Sorted(maps.Keys(fields))...)
		}
		stage := c.stageNamed[name]
		visible := stage != nil && sees.stages && (sees.summary || !stage.InSummary)
		switch {
		case visible && c.ReadsStage(eval.Ref{Name: name, Member: member}):
			return c.exampleOf(stage, sees.summary), nil
		case name == spec.SweepTable && sees.summary && c.paramNamed[name] == nil:
			return tableWith(c.sweepColumns()), nil
		case c.isParam(name) || c.among(sees.formulas, name) || slices.Contains(known, name):
			return nil, nil
		case visible:
			outputs, _ := c.Outputs(stage)
			return nil, &eval.Error{Message: name + " is a stage, not a value", Hint: "read one of its outputs: " + alternatives(outputs, func(o stages.Output) string { return name + "." + o.Name }, "or")}
		case stage != nil:
			return nil, &eval.Error{Message: fmt.Sprintf("the outputs of %s are not known here", name), Hint: "metrics see stages; findings and the summary's settings also see the summary; an input names a stage without ${}"}
		}
		if err := c.outOfSight(name, sees); err != nil {
			return nil, err
		}
		if sees.stages {
			known = append(known, c.StageNames()...)
		}
		for _, formula := range sees.formulas {
			known = append(known, formula.Key)
		}
		return nil, eval.Unknown(name, append(c.paramNames(), known...))
	}
}

// outOfSight explains a name that the spec has, but that an expression cannot see. For any other it returns nil.
func (c checker) outOfSight(name string, sees sight) error {
	isMetric, isFinding := c.among(c.Spec.Metrics, name), c.among(c.Spec.Findings, name)
	switch {
	case isMetric && sees.summary:
		return &eval.Error{Message: name + " is a metric, which has a value at each point", Hint: fmt.Sprintf("read it from the table, as in sweep[0].%s or max(map(sweep, .%[1]s))", name)}
	case (isMetric || isFinding && sees.summary) && sees.stages:
		return &eval.Error{Message: name + " is not known yet here", Hint: "metrics and findings see those above them, and settings see neither"}
	case isMetric || isFinding:
		return &eval.Error{Message: name + " is known only after the stages have run", Hint: "settings see parameters; metrics see stages; findings see the summary"}
	}
	for _, stage := range c.StageNames() {
		if sees.stages && strings.HasPrefix(stage, name+"-") {
			return &eval.Error{Message: "the - in " + stage + " reads as a minus", Hint: "call the stage " + strings.ReplaceAll(stage, "-", "_")}
		}
	}
	return nil
}

// exampleOf returns a stage's outputs as expressions see them, or nil where they are not known.
func (c checker) exampleOf(stage *spec.Stage, fromSummary bool) any {
	outputs, known := c.Outputs(stage)
	if !known {
		return nil
	}
	examples := map[string]any{}
	for _, output := range outputs {
		examples[output.Name] = output.Type.Example
		if fromSummary && c.varies[stage] {
			examples[output.Name] = nil
		} else if c.columns[stage] != nil && output.Type == stages.TableType {
			examples[output.Name] = tableWith(c.columns[stage])
		} else if output.Columns != nil {
			row := map[string]any{}
			for _, column := range output.Columns {
				row[column.Name] = map[stages.CellKind]any{stages.IntCells: 0, stages.FloatCells: 0, stages.BoolCells: false, stages.TextCells: ""}[column.Kind]
			}
			examples[output.Name] = []any{row}
		}
	}
	return examples
}

// check type-checks every expression below a node, whether or not a point reaches it, and marks those that fail.
// It returns the kind of the last one's result.
func (c checker) check(node *spec.Node, sees sight) (kind reflect.Kind) {
	node.Walk(func(scalar *spec.Node) {
		var err error
		switch {
		case scalar.Broken:
		case c.mistakes.Full():
			scalar.Broken = true
		case scalar.Expression != nil:
			kind, err = scalar.Expression.Check(c.examples(sees))
		case scalar.Template != nil:
			err = scalar.Template.Check(c.examples(sees))
		}
		if err != nil {
			scalar.Broken = true
			c.report(scalar.Place, scalar.Locate(err))
		}
	})
	return kind
}

func (c checker) checkTruth(node *spec.Node, sees sight) {
	if kind := c.check(node, sees); kind != reflect.Invalid && kind != reflect.Interface && kind != reflect.Bool && !node.Broken {
		node.Broken = true
		c.mistakes.Put(node.Errorf("this must be true or false").WithHint("compare it with something"))
	}
}

// checkNames checks the expressions that see parameters alone.
func (c checker) checkNames() {
	for _, param := range c.Spec.Params {
		c.check(param.Node, sight{})
	}
	for _, line := range c.Spec.Sweep.Exclude {
		c.checkTruth(line, sight{})
	}
	for _, stage := range c.Spec.Stages {
		c.checkStage(stage, sight{})
	}
}

// text fills in the title or the description. There a parameter that differs between points stands for its values.
func (c checker) text(node *spec.Node) string {
	c.check(node, sight{})
	filled, err := node.Filled(func(name, _ string) (any, error) {
		const listed = 8
		var texts []string
		param := c.basePoint().param(name)
		for point := range c.Points() {
			if param = point.param(name); param.swept == 0 || param.err != nil {
				break
			}
			if text := stages.FormatCell(param.value); !slices.Contains(texts, text) {
				if texts = append(texts, text); len(texts) > listed {
					texts[listed] = "…"
					break
				}
			}
		}
		switch {
		case param == nil:
			return nil, spec.ErrReported // the sweep has no points
		case len(texts) > 1:
			return strings.Join(texts, ", "), nil
		}
		return param.value, param.err
	})
	if err == nil && filled.Given() && filled.Kind != spec.Scalar {
		err = node.Errorf("this must be text, not %s", node.Describe())
	}
	c.report(c.Spec.Place(), err)
	return filled.Text
}

func (c checker) checkStage(stage *spec.Stage, sees sight) {
	c.checkTruth(stage.If, sees)
	for _, node := range []*spec.Node{stage.Caption, stage.Save, stage.Resources} {
		c.check(node, sees)
	}
	for name, node := range stage.Settings {
		syntax, within := stage.Kind.Field(name).Syntax.Leaf(), sees
		if within.env = syntax.Env; syntax.Result == reflect.TypeFor[bool]() && node.Template == nil {
			c.checkTruth(node, within)
		} else {
			c.check(node, within)
		}
		if syntax.Form == driver.InputForm && stage.If != nil { // no point may reach it
			node.Walk(func(input *spec.Node) {
				if ref, err := ParseReference(input.Text); err == nil && input.Template == nil {
					c.report(input.Place, input.Locate(c.canRead(stage, ref.Stage)))
				}
			})
		}
	}
}

// checkFormulas checks what reads stages' outputs, and sorts the expectations by when they can be checked.
func (c checker) checkFormulas() {
	s := c.Spec
	for _, stage := range s.Summary {
		c.checkStage(stage, sight{stages: true, summary: true})
	}
	for i, metric := range s.Metrics {
		c.checkFormula(metric, "metric", sight{stages: true, formulas: s.Metrics[:i]}, nil)
	}
	for i, finding := range s.Findings {
		c.checkFormula(finding, "finding", sight{stages: true, summary: true, formulas: s.Findings[:i]}, s.Metrics)
		c.checkOnce(finding.Node)
	}
	for _, expectation := range s.Expect {
		c.checkExpectation(expectation)
	}
}

func (c checker) checkExpectation(expectation spec.Expectation) {
	nodes := expectation.Expressions()
	readsFinal := func(node *spec.Node) bool { return slices.ContainsFunc(refsOf(node), c.isFinal) }
	if !slices.ContainsFunc(nodes, readsFinal) {
		c.PointExpect = append(c.PointExpect, expectation)
		for _, node := range nodes {
			c.checkTruth(node, sight{stages: true, formulas: c.Spec.Metrics})
		}
		return
	}
	c.FinalExpect = append(c.FinalExpect, expectation)
	for _, node := range nodes {
		c.checkTruth(node, sight{stages: true, summary: true, formulas: c.Spec.Findings})
		c.checkOnce(node)
	}
}

// among reports whether a name is one of formulas, which are the first so many of the metrics or of the findings.
func (c checker) among(formulas []spec.Entry, name string) bool {
	return slices.ContainsFunc(c.positions[name], func(i int) bool { return i < len(formulas) && formulas[i].Key == name })
}

func (c checker) checkFormula(formula spec.Entry, what string, sees sight, taken []spec.Entry) {
	if c.isParam(formula.Key) || c.among(taken, formula.Key) {
		c.mistakes.Put(formula.KeyPlace.Errorf("%s names a parameter or a metric already", formula.Key).WithHint("call the %s something else", what))
	}
	if kind := c.check(formula.Node, sees); (kind == reflect.Slice || kind == reflect.Map) && !formula.Broken {
		c.mistakes.Put(formula.Errorf("a %s is one number, text or truth value", what).WithHint("pick one, as in table[0].column, or reduce them with len, sum, mean or max"))
	}
}

// isFinal reports whether a name has its value only after all points.
func (c checker) isFinal(ref eval.Ref) bool {
	if c.ReadsStage(ref) {
		return c.stageNamed[ref.Name].InSummary
	}
	return c.among(c.Spec.Findings, ref.Name) || ref.Name == spec.SweepTable && c.paramNamed[ref.Name] == nil
}

// checkOnce refuses what differs between points in an expression that is evaluated once.
func (c checker) checkOnce(node *spec.Node) {
	for _, ref := range refsOf(node) {
		var err error
		if stage := c.stageNamed[ref.Name]; c.ReadsStage(ref) {
			if output, known := c.outputs[stage][ref.Member]; known && c.varies[stage] && output.Type.Gather == nil {
				err = &eval.Error{Message: fmt.Sprintf("%s.%s differs from point to point", ref.Name, ref.Member), Hint: "make it a metric, and read that from the table `sweep`"}
			}
		} else if c.isParam(ref.Name) {
			_, err = c.Scope(ref.Name, ref.Member)
		}
		if !node.Broken {
			c.report(node.Place, node.Locate(err))
		}
	}
}
