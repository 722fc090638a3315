package plan

import (
	"errors"
	"fmt"
	"slices"

	"github.com/xp/xp/runner/internal/diag"
	"github.com/xp/xp/runner/internal/digest"
	"github.com/xp/xp/runner/internal/eval"
	"github.com/xp/xp/runner/internal/spec"
	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/driver"
)

// This file resolves a stage that is a spec. At each outer point, the inner spec gets a plan of its own, which is
// checked as any is. Imports that are made from outputs are unknown at first, and that plan only serves the check.

func (r *resolver) nested() {
	step := r.step
	nested := step.Stage.Nested
	if nested == nil {
		return
	}
	inner := newPlan(nested.Spec, r.plan.family)
	inner.prefix = r.plan.prefix + step.Stage.Name + "."
	inner.trusted = r.point.trusted
	for _, imported := range nested.Imports {
		inner.imports = append(inner.imports, r.importValue(imported))
	}
	inner.standIns = map[string]*StandIn{}
	for _, input := range nested.Inputs {
		standIn, err := r.standIn(input)
		if err != nil {
			r.fail(err)
			standIn = new(StandIn)
		}
		inner.standIns[input.Key] = standIn
	}

	var mistakes diag.List
	c := newChecker(inner, &mistakes)
	c.broken = step.Stage.Broken || len(step.mistakes) > 0
	c.checkInner()
	for _, mistake := range mistakes.Errors {
		if mistake.Source != step.Stage.Source {
			mistake.Message += fmt.Sprintf(" (in %s)", step.Stage.Name)
		}
		r.fail(mistake)
	}
	step.Inner = inner
	step.offer(inner, c.columns)
	step.outputsKnown = !c.broken && len(step.mistakes) == 0
}

// importValue evaluates what an inner spec takes from this one.
func (r *resolver) importValue(imported spec.Import) *param {
	result := &param{node: imported.Node}
	var err error
	if imported.IsTable {
		result.value, err = r.importTable(imported.Node, result)
	} else {
		result.value, err = r.importTemplate(imported.Node)
	}
	switch {
	case errors.Is(err, ErrLater) || errors.Is(err, ErrEmpty):
		result.err = ErrLater
	case err != nil:
		result.err = spec.ErrReported
	}
	if err != nil {
		r.fail(err)
		return result
	}
	if !imported.IsTable {
		result.node = r.placedAsWritten(imported.Node, result.value)
	}
	return result
}

func (r *resolver) importTemplate(node *spec.Node) (any, error) {
	for _, ref := range node.Refs() { // all of them, although evaluating stops at the first that is not there yet
		if !r.plan.ReadsStage(ref) {
			continue
		}
		if _, _, err := r.outputsOf(ref.Name); err != nil {
			return nil, node.Locate(err)
		}
	}
	return r.point.evaluate(node, func(name, member string) (any, error) {
		if r.plan.ReadsStage(eval.Ref{Name: name, Member: member}) {
			return r.outputScope(name, member)
		}
		return r.scope(name, member)
	})
}

var tableSyntax = &driver.Syntax{Form: driver.InputForm, Accepts: []string{stages.TableType.Name}}

// importTable returns a table's rows, and notes in imported what else is known of it.
func (r *resolver) importTable(node *spec.Node, imported *param) (rows any, err error) {
	read, err := r.input(node, tableSyntax, origin{label: "points"})
	if err != nil {
		return nil, err
	}
	input := read.argument.(*Input)
	if input.As == nil {
		return nil, ErrLater
	}
	if input.Output.Type != stages.TableType {
		return nil, node.Errorf("points takes a table, and %s is read as a %s", node.Text, input.Output.Type.Name).
			WithHint("pass it through a `rows` stage")
	}
	r.step.PointsFrom = append(r.step.PointsFrom, input)
	imported.columns = input.columns
	imported.round = r.roundOf(Reference{Stage: input.Stage, Output: input.Output.Name})
	rows, err = inFull(r.graph.view(input.Stage, input.Output.Name))
	if err == nil {
		rows, err = eval.Data(rows)
	}
	return rows, node.Locate(err)
}

// offer gives a step the outputs of an inner plan. summaryColumns has those of the inner summary's tables.
func (s *Step) offer(inner *Plan, summaryColumns map[*spec.Stage][]string) {
	s.joined = map[string]bool{}
	s.innerColumns = map[string][]string{spec.SweepTable: inner.sweepColumns()}
	s.Outputs = []stages.Output{{Name: spec.SweepTable, Type: stages.TableType}}
	if inner.HasRanking() {
		s.innerColumns[spec.RankingTable] = inner.columnsOfPoints(spec.RankingTable)
		s.Outputs = append(s.Outputs, rankingOutput)
	}
	single := inner.IsSingle()
	for _, stage := range inner.allStages() {
		if stage.Kind == spec.StandInKind {
			continue
		}
		outputs, _ := inner.Outputs(stage)
		for _, output := range outputs {
			own := Reference{Stage: stage.Name, Output: output.Name}
			output.Name = stage.Name + "." + output.Name
			if output.CountOf != "" {
				output.CountOf = stage.Name + "." + output.CountOf
			}
			if inner.joined[own] || inner.varies[stage] && !single {
				s.joined[output.Name] = true
				output.Columns = nil
			} else if output.Type == stages.TableType && summaryColumns[stage] != nil {
				s.innerColumns[output.Name] = summaryColumns[stage]
			}
			s.Outputs = append(s.Outputs, output)
		}
	}
	// Whether these are numbers shows only when they are computed.
	for _, metric := range inner.Spec.Metrics {
		name := spec.MetricsGroup + "." + metric.Key
		s.joined[name] = !single
		s.Outputs = append(s.Outputs, stages.Output{Name: name, Type: stages.NumberType})
	}
	for _, finding := range inner.Spec.Findings {
		name := spec.FindingsGroup + "." + finding.Key
		s.Outputs = append(s.Outputs, stages.Output{Name: name, Type: stages.NumberType})
	}
}

// isJoined reports whether an output is gathered over points before the step gets it.
func (r *resolver) isJoined(stage, output string) bool {
	source := r.plan.stageNamed[stage]
	if step := r.graph.resolved[source]; step != nil {
		return step.joined[output]
	}
	return r.plan.varies[source] || r.plan.IsJoined(stage, output)
}

// IsJoined reports whether an output of a stage that is a spec is gathered over its inner points.
func (p *Plan) IsJoined(stage, output string) bool {
	return p.joined[Reference{Stage: stage, Output: output}]
}

// saveInner decides what is saved of an inner spec: what it says itself, or of that only some stages or outputs.
func (r *resolver) saveInner(save *spec.Node) {
	step := r.step
	all, isBool := save.Value.(bool)
	if !save.Given() || all {
		step.SavesAll = true
		step.saveExplicit = all
		return
	}
	if isBool || step.Inner == nil {
		return
	}
	known := slices.Concat(step.Inner.Spec.AllStageNames(), outputNames(step.Outputs))
	for _, item := range save.AsList() {
		if !slices.Contains(known, item.Text) && step.outputsKnown {
			const message = "save takes true, false or names of inner stages and outputs, and %s has no %q"
			r.fail(item.Errorf(message, step.Stage.Name, item.Text).WithHint("%s", stages.Suggest(item.Text, known)))
		}
		step.Saved = append(step.Saved, item.Text)
	}
	step.saveExplicit = len(step.Saved) > 0
}

// ImportFacts returns the values that an inner plan has taken from the outer one.
func (p *Plan) ImportFacts() (facts digest.Key) {
	for _, imported := range p.imports {
		facts.Add(eval.Canonical(imported.value))
	}
	return facts
}

// NameOf returns the name of one of the plan's stages as the outermost spec knows it, such as cv.fit.
func (p *Plan) NameOf(stage string) string { return p.prefix + stage }
