package plan

import (
	"maps"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/xp/xp/runner/internal/eval"
	"github.com/xp/xp/runner/internal/spec"
)

// This file finds where the texts were written that a table hands on from an earlier sweep. A table does not say, so
// they are known by the texts themselves.

// splitsWord reports whether a position lies within a word of a path. A swept d is not the start of data.
func splitsWord(path string, at int) bool {
	before, _ := utf8.DecodeLastRuneInString(path[:at])
	after, _ := utf8.DecodeRuneInString(path[at:])
	return unicode.IsLetter(before) && unicode.IsLetter(after)
}

// foldersFromRounds is foldersOfTexts for the sweeps from whose rows a node takes the start of a text, as in
// ${ranking[0].stem}.json or ${best.table[0].file}.
func (r *resolver) foldersFromRounds(node *spec.Node) map[string]string {
	folders := map[string]string{}
	node.Walk(func(scalar *spec.Node) {
		if scalar.Template == nil {
			return
		}
		for _, ref := range scalar.Template.Start(scalar.WithGlob(r.point.Scope)).Refs {
			for _, from := range r.roundsBehind(ref) {
				maps.Copy(folders, from.foldersOfTexts())
			}
		}
		if len(folders) == 0 || len(scalar.Template.Holes) == 0 {
			return
		}
		// The expression may choose a text of its own, by what it finds in the rows.
		for _, quoted := range scalar.Template.Holes[0].Quoted() {
			if _, isSwept := folders[quoted]; !isSwept {
				folders[quoted] = scalar.Source.Dir
			}
		}
	})
	return folders
}

// roundsBehind returns the sweeps whose parameters a name may hand on, the nearest last.
func (r *resolver) roundsBehind(ref eval.Ref) (rounds []round) {
	if r.plan.isTableOfPoints(ref.Name) {
		return []round{{plan: r.plan}}
	}
	if !r.plan.ReadsStage(ref) {
		return nil
	}
	if table := r.roundOf(Reference{Stage: ref.Name, Output: ref.Member}); table.plan != nil {
		return []round{table}
	}
	group, _, _ := strings.Cut(ref.Member, ".")
	stage := r.plan.stageNamed[ref.Name]
	if stage.Nested == nil || group != spec.FindingsGroup && group != spec.MetricsGroup {
		return nil
	}
	return r.plan.innerPlanOf(stage, r.graph.resolved[stage]).roundsWithin()
}

// roundsWithin returns the sweeps of the specs within a plan, and then its own. A nil plan has none.
func (p *Plan) roundsWithin() (rounds []round) {
	if p == nil {
		return nil
	}
	for _, stage := range p.Spec.AllStages() {
		if stage.Nested != nil {
			rounds = append(rounds, p.innerPlanOf(stage, nil).roundsWithin()...)
		}
	}
	return append(rounds, round{plan: p})
}

// foldersOfTexts returns where each text among the round's parameters was written.
func (r round) foldersOfTexts() map[string]string {
	folders := map[string]string{}
	if r.plan == nil {
		return folders
	}
	names := slices.Concat(r.plan.Swept, slices.Sorted(maps.Keys(r.plan.paramNamed)))
	for _, combination := range r.plan.combinationOf {
		point := r.plan.combination(int(combination))
		for _, name := range names {
			param := point.param(name)
			if param == nil || param.err != nil {
				continue
			}
			keys := strings.Split(name, ".")
			spec.FromData(param.value, r.plan.Spec.Place()).Walk(func(scalar *spec.Node) {
				text, isText := scalar.Value.(string)
				if _, known := folders[text]; isText && !known {
					folders[text], _ = point.paramWrittenIn(keys[0], keys[1:], text, map[string]bool{})
				}
			})
		}
		names = r.plan.Swept // the others have been seen
	}
	return folders
}
