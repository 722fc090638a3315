package plan

import (
	"bytes"
	"maps"
	"slices"
	"strings"

	"github.com/xp/xp/runner/internal/eval"
	"github.com/xp/xp/runner/internal/spec"
	"github.com/xp/xp/stages/driver"
)

// This file is for a sweep that takes its points from the rows of an earlier one. Those rows have all parameters, also
// `steps: ${epochs * 100}`. Such a one must be derived again, or it would not follow a new value of epochs.

// round is the sweep that a table's rows come from.
type round struct {
	plan     *Plan    // nil if they come from elsewhere, such as a file
	isOuter  bool     // it is the sweep of the spec that has the stage
	computed []string // the columns that stages have made on the way
}

// roundOf follows a table back through the stages that pick and arrange its rows, also within inner specs.
func (r *resolver) roundOf(table Reference) round {
	found := r.plan.follow(table, r.graph.resolved)
	found.isOuter = found.plan == r.plan
	return found
}

// follow is roundOf within one plan. resolved has those of its steps that are at hand.
func (p *Plan) follow(table Reference, resolved map[*spec.Stage]*Step) round {
	if table.Stage == spec.SweepTable {
		return round{plan: p}
	}
	stage := p.stageNamed[table.Stage]
	if stage == nil {
		return round{}
	}
	if stage.Nested != nil {
		inner := p.innerPlanOf(stage, resolved[stage])
		innerStage, output, isOfStage := strings.Cut(table.Output, ".")
		if inner == nil || !isOfStage { // it is the inner sweep table, or the ranking
			return round{plan: inner}
		}
		return inner.follow(Reference{Stage: innerStage, Output: output}, nil)
	}
	if !slices.ContainsFunc(stage.Kind.Fields(), func(field driver.Field) bool { return field.NamesColumns }) {
		return round{}
	}
	if resolved[stage] == nil {
		resolved = p.resolveAhead(stage)
	}
	step := resolved[stage]
	if len(step.Inputs) != 1 {
		return round{}
	}
	found := p.follow(Reference{Stage: step.Inputs[0].Stage, Output: step.Inputs[0].Output.Name}, resolved)
	for _, field := range stage.Kind.Fields() {
		if field.NamesColumns && field.Syntax.Form == driver.LabelledForm {
			found.computed = append(found.computed, stage.Settings[field.Name].Keys()...)
		}
	}
	return found
}

// resolveAhead returns the steps of a stage and of what it needs, at the first point, before any stage has run.
func (p *Plan) resolveAhead(stage *spec.Stage) map[*spec.Stage]*Step {
	point := p.basePoint()
	if !stage.InSummary && len(p.combinationOf) > 0 {
		point = p.combination(int(p.combinationOf[0]))
	}
	g := &stepGraph{plan: p, point: point, view: nothingYet, resolved: map[*spec.Stage]*Step{}}
	g.step(stage)
	return g.resolved
}

// innerPlanOf returns the plan of a stage that is a spec: that of its step, if one is given, and otherwise the first
// that was made. It is nil if there is none.
func (p *Plan) innerPlanOf(stage *spec.Stage, step *Step) *Plan {
	if step != nil {
		return step.Inner
	}
	first, _ := p.family.firstPlans.Load(stage.Nested.Spec)
	inner, _ := first.(*Plan)
	return inner
}

// pointWith returns the first of the round's points at which a parameter, or a key of one, has that value; or nil.
func (r round) pointWith(name string, value any) *Point {
	if _, isImport := spec.ImportIndex(name); isImport || r.plan == nil {
		return nil
	}
	wanted := eval.Canonical(value)
	for _, combination := range r.plan.combinationOf {
		point := r.plan.combination(int(combination))
		if param := point.param(name); param != nil && param.err == nil && eval.Canonical(param.value) == wanted {
			return point
		}
	}
	return nil
}

// overrides reports whether the round has a value of its own for a parameter, or for a key of one, other than by
// sweeping it. formula is how the next round derives it.
func (r round) overrides(name string, formula *spec.Node) bool {
	if r.plan == nil || slices.Contains(r.computed, spec.RootOf(name)) || overlapsAny(name, setNames(r.plan.Spec)) {
		return true
	}
	own := r.plan.defaultOf(name)
	if own == nil { // it is a metric
		return true
	}
	// What the outer spec says in its own way is meant for its stages.
	return r.isOuter && !bytes.Equal(own.Canonical(), formula.Canonical())
}

func overlapsAny(name string, others []string) bool {
	return slices.ContainsFunc(others, func(other string) bool { return isWithin(name, other) || isWithin(other, name) })
}

// derivesAgain reports whether a parameter, or a key of one, keeps its formula although the round's rows have it.
func (p *Plan) derivesAgain(name string, from round) bool {
	return p.derivesUnlessSwept(name, from) && !overlapsAny(name, from.plan.Swept)
}

func (p *Plan) derivesUnlessSwept(name string, from round) bool {
	formula := p.defaultOf(name)
	if formula == nil || formula.Kind == spec.Map { // its keys count one by one
		return false
	}
	readsParam := func(ref eval.Ref) bool {
		_, isImport := spec.ImportIndex(ref.Name)
		return !isImport && ref.Name != eval.GlobName
	}
	return slices.ContainsFunc(formula.Refs(), readsParam) && !from.overrides(name, formula)
}

// onlyDerived returns those values of a swept parameter, as canonical text, that no point of the round was given.
// Some of its points have left it to its formula, as one member of a union may.
func (r round) onlyDerived(name string) map[string]bool {
	values := map[string]bool{}
	given := map[string]bool{}
	for _, combination := range r.plan.combinationOf {
		point := r.plan.combination(int(combination))
		if param := point.params[name]; param != nil {
			given[eval.Canonical(param.value)] = true
		} else {
			values[eval.Canonical(point.param(name).value)] = true
		}
	}
	maps.DeleteFunc(values, func(value string, _ bool) bool { return given[value] })
	return values
}

// defaultOf returns what is written for a parameter or a key of one, or nil.
func (p *Plan) defaultOf(name string) *spec.Node {
	keys := strings.Split(name, ".")
	node := p.paramNamed[keys[0]]
	for _, key := range keys[1:] {
		node = node.Get(key)
	}
	return node
}

// derivesKeyAgain reports whether derivesAgain holds for a key of a map, at any depth.
func (p *Plan) derivesKeyAgain(name string, from round) bool {
	return slices.ContainsFunc(p.defaultOf(name).Keys(), func(key string) bool {
		return p.derivesAgain(name+"."+key, from) || p.derivesKeyAgain(name+"."+key, from)
	})
}

// withoutDerived returns a row without what is to be derived again. A map that holds any of that is split into a cell
// for each of its other keys, and split gains their names.
func (p *Plan) withoutDerived(row eval.Map, from round, split map[string]bool) (kept eval.Map) {
	var add func(name string, cell any)
	add = func(name string, cell any) {
		if p.derivesAgain(name, from) {
			return
		}
		if !p.derivesKeyAgain(name, from) {
			kept.Set(name, cell)
			return
		}
		if text, isText := cell.(string); isText {
			cell, _ = eval.FromJSON(text) // what is no map has no keys
		}
		keys, _ := cell.(eval.Map)
		for key, item := range keys.All() {
			split[name+"."+key] = true
			add(name+"."+key, item)
		}
	}
	for name, cell := range row.All() {
		if _, known := kept.Get(name); !known {
			add(name, cell)
		}
	}
	return kept
}

// isWithin reports whether a name is another, or a key of it.
func isWithin(name, other string) bool { return strings.HasPrefix(name+".", other+".") }

// setNames returns the parameters and keys that `set` or --set has given values.
func setNames(s *spec.Spec) (names []string) {
	for _, set := range s.SetParams {
		names = append(names, strings.TrimSuffix(set.Name+"."+set.Key, "."))
	}
	return names
}
