package plan

import (
	"slices"
	"strings"

	"github.com/xp/xp/runner/internal/spec"
	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/driver"
)

// An input such as ${preparation} lets a parameter pick a stage. The stages that the spec names as that parameter's
// values are branches, and a branch runs only where something uses it.

// dropUnpicked leaves out the branches that nothing uses, and the stages that save nothing and serve only those.
func (g *stepGraph) dropUnpicked() {
	users := map[string]int{}
	for _, step := range g.order {
		for _, name := range step.After {
			users[name]++
		}
	}
	lostUser := map[string]bool{}
	for i, step := range slices.Backward(g.order) {
		name := step.Stage.Name
		savesNothing := len(step.Saved) == 0 && !step.SavesAll
		optional := g.plan.branches[name] || lostUser[name] && savesNothing
		used := users[name] > 0 || g.plan.wanted[name] || step.saveExplicit
		if used || !optional {
			continue
		}
		for _, needed := range step.After {
			users[needed]--
			lostUser[needed] = true
		}
		g.order[i] = &Step{Stage: step.Stage, LeftOut: Unpicked}
	}
}

// findWanted notes the stages that metrics, findings, expectations or publish read,
// and those of the points that the summary reads.
func (c *checker) findWanted() {
	s := c.spec
	wanted := c.plan.wanted
	for _, node := range expressionsOf(slices.Concat(s.Metrics, s.Findings, s.Publish.Pairs()), s.Expect) {
		for _, name := range stagesReadBy(node) {
			wanted[name] = true
		}
	}
	for _, stage := range s.Summary {
		names := stagesReadBy(stage.If)
		for _, setting := range stage.Readers() {
			names = append(names, stagesReadBy(setting)...)
		}
		for _, name := range names {
			if source := c.plan.stageNamed[name]; source != nil && !source.InSummary {
				wanted[name] = true
			}
		}
	}
}

// stagesReadBy returns what may be names of stages below a node: in references, and in expressions that read outputs.
func stagesReadBy(node *spec.Node) []string {
	var names []string
	node.Walk(func(scalar *spec.Node) {
		if scalar.Expression == nil {
			names = append(names, stageOf(scalar.Text))
		}
		for _, ref := range scalar.Refs() {
			if ref.Member != "" {
				names = append(names, ref.Name)
			}
		}
	})
	return names
}

// stageOf returns the stage of a reference such as stage.output.
func stageOf(reference string) string {
	name, _, _ := strings.Cut(reference, ".")
	return name
}

// findBranches notes the stages among which each computed input picks.
func (c *checker) findBranches() {
	c.checkBranchesSection()
	for _, stage := range c.plan.allStages() {
		if stage.Replaces != nil {
			c.findUnneeded(stage.Replaces)
		}
		for _, input := range inputsOf(stage) {
			if input.Template == nil {
				continue
			}
			names := slices.Concat(c.declaredChoices(input, map[string]bool{}), c.sweptChoices(input))
			for _, name := range names {
				branch := c.plan.stageNamed[name]
				switch {
				case branch == nil:
				case branch.InSummary == stage.InSummary:
					c.plan.branches[name] = true
				case stage.InSummary: // which one the summary picks may be known only after the points
					c.plan.wanted[name] = true
				}
			}
		}
	}
}

func (c *checker) checkBranchesSection() {
	for _, entry := range c.spec.Branches {
		if !c.plan.isParam(entry.Key) {
			c.mistakes.Put(entry.KeyPlace.Errorf("the spec has no parameter %q", entry.Key).
				WithHint("%s", stages.Suggest(entry.Key, c.plan.paramNames())))
		}
		for _, item := range entry.AsList() {
			if c.plan.stageNamed[item.Text] == nil {
				c.mistakes.Put(item.Errorf("there is no stage %q", item.Text).
					WithHint("%s", stages.Suggest(item.Text, c.plan.StageNames())))
			}
		}
	}
}

// inputsOf returns the scalars that name a stage's inputs.
func inputsOf(stage *spec.Stage) []*spec.Node {
	var inputs []*spec.Node
	if stage.Nested != nil {
		for _, input := range stage.Nested.Inputs {
			inputs = append(inputs, input.Node)
		}
	}
	for name, setting := range stage.Settings {
		if stage.Kind.Field(name).Syntax.Leaf().Form != driver.InputForm {
			continue
		}
		setting.Walk(func(scalar *spec.Node) { inputs = append(inputs, scalar) })
	}
	return inputs
}

// declaredChoices returns the names that are written in a node, and in the declarations of the parameters it reads.
func (c *checker) declaredChoices(node *spec.Node, seen map[string]bool) []string {
	names := spec.NamedStages(node)
	node.Walk(func(scalar *spec.Node) {
		for _, ref := range scalar.Refs() {
			if seen[ref.Name] {
				continue
			}
			seen[ref.Name] = true
			for _, declaration := range c.spec.Declarations(ref.Name) {
				names = append(names, c.declaredChoices(declaration, seen)...)
			}
		}
	})
	return names
}

// sweptChoices returns the stages that an input names at one point or another, as pre_${kind} may.
func (c *checker) sweptChoices(input *spec.Node) []string {
	var names []string
	for combination := range c.plan.combinations() {
		point := c.plan.combination(combination)
		reader := paramReader{point: point}
		value, _ := point.evaluate(input, reader.scope) // the check of the points reports any mistake
		if point.atLimit || reader.swept == 0 {
			break
		}
		spec.FromData(value, input.Place).Walk(func(scalar *spec.Node) {
			name := stageOf(scalar.Text)
			if c.plan.stageNamed[name] != nil && !slices.Contains(names, name) {
				names = append(names, name)
			}
		})
	}
	return names
}
