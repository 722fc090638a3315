package plan

import (
	"slices"

	"github.com/xp/xp/runner/internal/spec"
	"github.com/xp/xp/stages"
)

// This file names the two tables that are made from a sweep's points. To the engine, the ranking is a second output
// of the sweep table, so whatever waits for the one waits for the other.

var (
	rankingOutput    = stages.Output{Name: spec.RankingTable, Type: stages.TableType}
	rankingReference = Reference{Stage: spec.SweepTable, Output: spec.RankingTable}
)

// HasRanking reports whether the sweep has a goal, and no stage has taken the ranking's name.
func (p *Plan) HasRanking() bool { return p.Goal != nil && p.stageNamed[spec.RankingTable] == nil }

// tableOfPoints returns the sweep table or the ranking, if that is what a name in an expression means.
// A parameter hides either, and a metric or a finding hides the ranking.
func (p *Plan) tableOfPoints(name string) (table Reference, found bool) {
	switch name {
	case spec.SweepTable:
		return Reference{Stage: name}, !p.isParam(name)
	case spec.RankingTable:
		hides := func(formula spec.Entry) bool { return formula.Key == name }
		isFormula := slices.ContainsFunc(p.Spec.Metrics, hides) || slices.ContainsFunc(p.Spec.Findings, hides)
		return rankingReference, p.HasRanking() && !p.isParam(name) && !isFormula
	}
	return Reference{}, false
}

func (p *Plan) isTableOfPoints(name string) bool {
	_, found := p.tableOfPoints(name)
	return found
}

// columnsOfPoints returns the names that the ranking, or else the sweep table, may have.
func (p *Plan) columnsOfPoints(table string) []string {
	if table != spec.RankingTable {
		return p.sweepColumns()
	}
	isReplicate := func(name string) bool { return slices.Contains(p.Replicates, name) }
	return append(slices.DeleteFunc(p.paramNames(), isReplicate), p.Goal.Metric)
}

// outputsAt is outputsOf for a reference, which may be to the ranking.
func (r *resolver) outputsAt(ref Reference) (outputs []stages.Output, known bool, err error) {
	if ref != rankingReference || !r.plan.HasRanking() {
		return r.outputsOf(ref.Stage)
	}
	if !r.step.Stage.InSummary {
		return nil, false, madeAfterPoints(spec.RankingTable)
	}
	return []stages.Output{rankingOutput}, true, nil
}
