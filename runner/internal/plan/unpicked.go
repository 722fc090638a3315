package plan

import (
	"regexp"
	"slices"
	"strings"

	"github.com/xp/xp/runner/internal/spec"
	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/driver"
)

// dropUnpicked leaves out the stages that only an input chosen by a parameter could have used, and what only they need.
func (g *graph) dropUnpicked() {
	users, dropped := map[string]int{}, map[string]int{}
	var pickers []*Step
	for _, step := range g.order {
		for _, name := range step.After {
			users[name]++
		}
		if step.picks() {
			pickers = append(pickers, step)
		}
	}
	for i, step := range slices.Backward(g.order) {
		name := step.Stage.Name
		if g.wanted[name] || step.insists || users[name] > dropped[name] || users[name] == 0 && !g.isAlternative(step, pickers) {
			continue
		}
		for _, needed := range step.After {
			dropped[needed]++
		}
		g.order[i] = &Step{Stage: step.Stage, LeftOut: Unpicked}
	}
}

// picks reports whether one of the step's inputs is chosen by a parameter.
func (s *Step) picks() bool { return s.choices != nil }

// isAlternative reports whether a step that nothing uses is there for a computed input to pick. It is if the spec names it
// as a choice; or, where it does not follow from that input, if the input would take it and it either has nothing
// to save or is just like the stage that was picked.
func (g *graph) isAlternative(step *Step, pickers []*Step) bool {
	for _, user := range pickers {
		for _, input := range user.choices {
			if user == step || g.follows(step, user.Stage.Name, map[string]bool{}) {
				continue
			}
			named := g.candidates[step.Stage.Name] || slices.Contains(word.FindAllString(input.mentions, -1), step.Stage.Name)
			fits := slices.ContainsFunc(step.Outputs, func(o stages.Output) bool { return o.CountOf == "" && input.syntax.Takes(o.Type.Name) })
			idle := !slices.ContainsFunc(step.Outputs, func(o stages.Output) bool { return o.CountOf == "" && (o.Type.Saved || o.Type.Single()) })
			_, sameOutput := step.Output(input.Output.Name)
			twin := sameOutput && g.stageNamed[input.Stage] != nil && g.stageNamed[input.Stage].Kind == step.Stage.Kind
			if named || fits && (idle || twin) {
				return true
			}
		}
	}
	return false
}

// noteChoices records the computed inputs of a step that is left out, since it picks none of their branches.
func (r *resolver) noteChoices() {
	stage := r.step.Stage
	for name, setting := range stage.Settings {
		syntax := stage.Kind.Field(name).Syntax.Leaf()
		setting.Walk(func(scalar *spec.Node) {
			if syntax.Form == driver.InputForm && scalar.Template != nil {
				r.step.choices = append(r.step.choices, &Input{syntax: syntax, mentions: scalar.Text})
			}
		})
	}
}

var word = regexp.MustCompile(`[\w-]+`)

// follows reports whether a step needs the named stage, directly or not.
func (g *graph) follows(step *Step, name string, seen map[string]bool) bool {
	return slices.ContainsFunc(step.After, func(needed string) bool {
		if needed == name || seen[needed] {
			return needed == name
		}
		seen[needed] = true
		before := g.resolved[g.stageNamed[needed]]
		return before != nil && g.follows(before, name, seen)
	})
}

// findWanted notes the stages that are read from outside the graph, and those that the parameters and the sweep name.
func (c checker) findWanted() {
	c.wanted, c.candidates = map[string]bool{}, map[string]bool{}
	collect := func(into map[string]bool, node *spec.Node) {
		node.Walk(func(scalar *spec.Node) {
			if scalar.Expression == nil {
				name, _, _ := strings.Cut(scalar.Text, ".")
				into[name] = true
			}
			for _, ref := range refsOf(scalar) {
				into[ref.Name] = into[ref.Name] || ref.Member != ""
			}
		})
	}
	for _, entry := range slices.Concat(c.Spec.Metrics, c.Spec.Findings, c.Spec.Publish.Pairs()) {
		collect(c.wanted, entry.Node)
	}
	for _, line := range expressionsOf(nil, c.Spec.Expect) {
		collect(c.wanted, line)
	}
	bySummary := map[string]bool{}
	for _, stage := range c.Spec.Summary {
		for _, setting := range stage.Settings {
			collect(bySummary, setting)
		}
	}
	for _, stage := range c.Spec.Stages {
		c.wanted[stage.Name] = c.wanted[stage.Name] || bySummary[stage.Name]
	}
	// Only the parameters that inputs read can name a choice.
	for _, stage := range slices.Concat(c.Spec.Stages, c.Spec.Summary) {
		for name, setting := range stage.Settings {
			if stage.Kind.Field(name).Syntax.Leaf().Form == driver.InputForm {
				setting.Walk(func(scalar *spec.Node) {
					for _, ref := range refsOf(scalar) {
						c.collectChoices(ref.Name, map[string]bool{})
					}
				})
			}
		}
	}
}

// collectChoices notes the words in a parameter's declaration and in its swept values, and in those of the parameters that it reads.
func (c checker) collectChoices(name string, seen map[string]bool) {
	if seen[name] {
		return
	}
	seen[name] = true
	note := func(text string) {
		for _, w := range word.FindAllString(text, -1) {
			c.candidates[w] = true
		}
	}
	c.paramNamed[name].Walk(func(scalar *spec.Node) {
		note(scalar.Text)
		for _, ref := range refsOf(scalar) {
			c.collectChoices(ref.Name, seen)
		}
	})
	for _, axis := range c.axes {
		for _, column := range axis.columns {
			for step := 0; column.name == name && step < axis.length; step++ {
				value, _ := column.at(step)
				note(stages.FormatCell(value))
			}
		}
	}
}
