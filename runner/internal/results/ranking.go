package results

import (
	"cmp"
	"math"
	"slices"

	"github.com/xp/xp/runner/internal/digest"
	"github.com/xp/xp/runner/internal/eval"
	"github.com/xp/xp/stages"
)

// Ranking returns a row for each setting that has a value, best first: its parameters, and its mean of the Goal's
// metric. Equal settings keep the sweep's order, so the first row is what FindBest finds.
func (m *Manifest) Ranking() *stages.Table {
	table, _ := m.rank()
	return table
}

// RankingWithRuns is the Ranking that a summary reads. Like the [Manifest.SweepTable], it knows which rows are one run.
func (m *Manifest) RankingWithRuns(runOf func(lineage digest.Hash) int) *stages.Table {
	table, ranked := m.rank()
	var wholeRows, ofGoal []int
	for _, setting := range ranked {
		var whole, goal digest.Key
		for _, index := range append([]int{setting.Point}, setting.others...) {
			point := m.Point(index)
			whole.AddHash("point", point.Lineage)
			goal.AddHash("goal", point.LineageOf(m.Goal.Metric))
		}
		wholeRows = append(wholeRows, runOf(whole.Sum()))
		ofGoal = append(ofGoal, runOf(goal.Sum()))
	}
	return table.WithRuns(wholeRows).WithColumnRuns(m.Goal.Metric, ofGoal)
}

// rank returns the Ranking, and the setting of each of its rows.
func (m *Manifest) rank() (*stages.Table, []Setting) {
	all := m.Settings()
	replicated := m.replicatedParams(all)
	ranked := slices.DeleteFunc(slices.Clone(all), func(s Setting) bool { return math.IsNaN(s.Value) })
	slices.SortStableFunc(ranked, func(a, b Setting) int {
		return cmp.Compare(m.Goal.Loss(a.Value), m.Goal.Loss(b.Value))
	})

	params := columnSet{areParameters: true}
	for _, param := range m.Point(0).Params { // also if there are no rows
		if !replicated[param.Label] {
			params.column(param.Label)
		}
	}
	means := new(stages.Cells)
	isReplicated := func(param stages.Entry[any]) bool { return replicated[param.Label] }
	for _, setting := range ranked {
		params.addRow(slices.DeleteFunc(slices.Clone(m.Point(setting.Point).Params), isReplicated))
		means.Append(eval.Whole(setting.Value))
	}
	table := stages.TableOf(append(params.names, m.Goal.Metric), append(params.columns, means))
	return table.WithParameters(len(params.names)), ranked
}

// replicatedParams returns the parameters of which a setting has no one value: the replicates, and what follows them.
func (m *Manifest) replicatedParams(settings []Setting) map[string]bool {
	replicated := map[string]bool{}
	for _, name := range m.Replicates {
		replicated[name] = true
	}
	for _, setting := range settings {
		first := m.Point(setting.Point).Params
		for _, index := range setting.others {
			for _, param := range m.Point(index).Params {
				if value, _ := first.Get(param.Label); eval.Canonical(value) != eval.Canonical(param.Value) {
					replicated[param.Label] = true
				}
			}
		}
	}
	return replicated
}
