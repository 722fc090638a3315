package publish

import (
	"fmt"
	"slices"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/parser"

	"github.com/xp/xp/runner/internal/diag"
	"github.com/xp/xp/runner/internal/plan"
	"github.com/xp/xp/runner/internal/spec"
	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/driver"
)

// source is where in a run a request's content is.
type source struct {
	typ    *stages.Type // NumberType for any single values
	output output       // of a figure, a table or a file; its stage may be the sweep table
	// declared is that output as its stage declares it. A program's file may have another type there than typ.
	declared stages.Output
	numbers  []number
}

// output names one value of a stage, or one member of a set of figures.
type output struct {
	stage, name, member string
	inSummary           bool
}

// number is a single value: a stage's output, or else the parameter, metric or finding of that name.
type number struct {
	name   string
	output output
	named  bool // it was asked for by its own name, not as one of a group
	// measured means a metric or a finding that may be a fraction, even where it has come out whole.
	measured bool
}

// resolver finds one request's source in a plan.
type resolver struct {
	*request
	plan *plan.Plan

	matching int                  // how many points `at` matches
	example  stages.Labelled[any] // the swept parameters of the first of them
}

func (r *request) resolve(p *plan.Plan) error {
	res := &resolver{request: r, plan: p}
	if err := res.findPoints(); err != nil {
		return err
	}
	for _, from := range r.from {
		if err := res.add(from.Text); err != nil {
			return from.Locate(err)
		}
		if r.source.typ != stages.NumberType && len(r.from) > 1 {
			return from.Errorf("only numbers can share a file, and %s is a %s", from.Text, r.source.typ.Name)
		}
	}
	if err := r.checkSettings(); err != nil {
		return err
	}
	if r.source.typ != stages.NumberType {
		return nil
	}
	var mistakes diag.List
	onlyKnown(r.namedFormats(), r.source.names(), "name", &mistakes)
	return mistakes.Err()
}

func (s source) names() []string {
	var names []string
	for _, n := range s.numbers {
		names = append(names, n.name)
	}
	return names
}

// groupNames stand for several numbers each.
var groupNames = []string{"findings", "metrics", "params"}

func (r *resolver) group(name string) []string {
	s := r.plan.Spec
	switch name {
	case "findings":
		return keys(s.Findings)
	case "metrics":
		return keys(s.Metrics)
	}
	return slices.Concat(keys(s.Params), r.plan.Swept)
}

// rankingOutput stands for the ranking of the sweep's settings.
var rankingOutput = output{stage: spec.SweepTable, name: spec.RankingTable}

// add resolves one name. Where the form takes numbers, a metric or a finding goes before a stage of its name. A stage
// goes before a parameter.
func (r *resolver) add(name string) error {
	ref, err := plan.ParseReference(name)
	if err != nil {
		return fmt.Errorf("%w, or make it a metric and name that", err)
	}
	formulas := slices.Concat(r.group("findings"), r.group("metrics"))
	isFormula := slices.Contains(formulas, name)
	takesNumbers := slices.Contains(r.form.types(), "number")

	stage := r.plan.Stage(ref.Stage)
	if stage != nil && !(isFormula && takesNumbers) {
		return r.addOutput(stage, ref)
	}
	known := slices.Concat(formulas, r.plan.StageNames(), r.group("params"), groupNames, []string{spec.SweepTable})
	isRanking := name == spec.RankingTable && r.plan.HasRanking() && !slices.Contains(known, name)
	switch {
	case isRanking && r.at != nil:
		return fmt.Errorf("%s is made of all points, so `at` has none to pick", name)
	case !slices.Contains(known, name) && !isRanking:
		return fmt.Errorf("%s has no stage, metric, finding or parameter %q; %s",
			r.plan.Spec.Name, ref.Stage, stages.Suggest(ref.Stage, known))
	case !takesNumbers:
		return fmt.Errorf("%s can be published as .tex, .json, .md or .csv, and %s is none of them", name, r.label())
	case isFormula || slices.Contains(r.group("params"), name):
		return r.addNumber(number{name: name, named: true})
	case isRanking:
		r.source = source{typ: stages.TableType, output: rankingOutput}
		return nil
	case name == spec.SweepTable:
		r.source = source{typ: stages.TableType, output: output{stage: name}}
		return nil
	}
	return r.addGroup(name)
}

func (r *resolver) addGroup(group string) error {
	members := r.group(group)
	if len(members) == 0 {
		return fmt.Errorf("%s has no %s", r.plan.Spec.Name, group)
	}
	r.source.typ = stages.NumberType
	for _, name := range members {
		if group == "params" && r.varies(name) && r.matching != 1 {
			continue
		}
		if err := r.addNumber(number{name: name}); err != nil {
			return err
		}
	}
	return nil
}

// varies reports whether a parameter, a metric or a finding may differ between points.
func (r *resolver) varies(name string) bool {
	_, err := r.plan.Scope(name, "") // it knows only the parameters that all points share
	return err != nil && !slices.Contains(r.group("findings"), name)
}

func (r *resolver) addNumber(n number) error {
	r.source.typ = stages.NumberType
	if n.output.stage == "" && r.varies(n.name) {
		if err := r.needOnePoint(n.name); err != nil {
			return err
		}
	}
	for _, formula := range slices.Concat(r.plan.Spec.Metrics, r.plan.Spec.Findings) {
		if formula.Key == n.name && !isCount(formula.Text) {
			n.measured = true
		}
	}
	if !slices.Contains(r.source.names(), n.name) {
		r.source.numbers = append(r.source.numbers, n)
	}
	return nil
}

// isCount reports whether a formula is a call of len or count, and so can give nothing but an integer.
func isCount(formula string) bool {
	tree, err := parser.Parse(formula)
	if err != nil {
		return false
	}
	call, isCall := tree.Node.(*ast.BuiltinNode)
	return isCall && (call.Name == "len" || call.Name == "count")
}

func (r *resolver) addOutput(stage *spec.Stage, ref plan.Reference) error {
	chosen, err := r.chooseOutput(stage, ref)
	if err != nil {
		return err
	}
	typ := r.typeOf(chosen)
	if typ == stages.FileType && r.form == markerForm {
		return fmt.Errorf("%s.%s is a file, which a marker cannot show; "+
			"read a number from it in a metric, and name that", stage.Name, chosen.Name)
	}
	if stage.InSummary && r.at != nil {
		return fmt.Errorf("%s runs once, in the summary, so `at` has no point to pick", stage.Name)
	}
	if !stage.InSummary && r.plan.Varies(stage) {
		if err := r.needOnePoint(stage.Name); err != nil {
			return err
		}
	}

	if r.plan.IsJoined(stage.Name, chosen.Name) {
		return fmt.Errorf("%s.%s differs between the points of %[1]s; pin them with `set`, "+
			"or publish what a stage makes of them all", stage.Name, chosen.Name)
	}

	found := output{stage: stage.Name, name: chosen.Name, member: ref.Member, inSummary: stage.InSummary}
	if chosen.Type.Single() {
		return r.addNumber(number{name: stage.Name + "." + chosen.Name, output: found, named: true})
	}
	r.source.typ = typ
	r.source.declared = chosen
	r.source.output = found
	if chosen.Columns == nil { // only the run will tell
		return nil
	}
	return r.checkColumns(columnNames(chosen.Columns))
}

// chooseOutput returns the output that a reference stands for: one that xp can write in the form, or a command's file.
func (r *resolver) chooseOutput(stage *spec.Stage, ref plan.Reference) (stages.Output, error) {
	outputs, known := r.plan.Outputs(stage)
	if !known {
		return stages.Output{}, fmt.Errorf("%s runs at no point", stage.Name)
	}
	types := r.form.types()
	if types == nil && ref.Output == "" && slices.ContainsFunc(outputs, r.hasItsExtension) {
		outputs = slices.DeleteFunc(slices.Clone(outputs), func(o stages.Output) bool { return !r.hasItsExtension(o) })
	}
	chosen, err := ref.Choose(outputs, &driver.Syntax{Accepts: append(types, "file")}, r.label())
	switch {
	case err == nil:
		return chosen, nil
	case types == nil:
		return chosen, fmt.Errorf("xp publishes .png, .svg, .pdf, .csv, .md, .tex and .json, "+
			"and other files only as a command wrote them: %w", err)
	}
	// Without the files, the choice may be clear.
	return ref.Choose(outputs, &driver.Syntax{Accepts: types}, r.label())
}

func (r *request) hasItsExtension(o stages.Output) bool {
	return o.Path != "" && formOf(o.Path) == r.form
}

// typeOf returns the type as which an output is published. A program's file is copied unless xp writes that type in
// the form, or it is a list of records that is wanted as a table.
func (r *request) typeOf(o stages.Output) *stages.Type {
	types := r.form.types()
	isGiven := func(setting string) bool { return r.settings.Get(setting) != nil }
	shapesTable := slices.ContainsFunc(tableSettings, isGiven)
	switch {
	case slices.Contains(types, o.Type.Name):
		return o.Type
	case r.hasItsExtension(o) && !shapesTable:
		return stages.FileType
	case slices.Contains(types, stages.TableType.Name) && o.View(stages.TableType) != nil:
		return stages.TableType
	}
	return o.Stored()
}
