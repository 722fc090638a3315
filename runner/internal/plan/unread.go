package plan

import (
	"slices"
	"strings"

	"github.com/xp/xp/runner/internal/eval"
	"github.com/xp/xp/runner/internal/spec"
)

// This file refuses to vary a parameter that nothing reads, since the results would claim that it had been used.

func (c *checker) checkSweptAreRead(read sweptSet) {
	for i, name := range c.plan.Swept {
		fromTable := findColumn(columnsOf(c.plan.axes), name).node.NamesTable // a table's columns need not be read
		if read&(1<<i) == 0 && !fromTable && c.plan.takesSeveralValues(name) {
			const message = "no stage that runs reads the swept parameter %s, so its points would all be one run"
			c.mistakes.Put(c.plan.sweptAt(name).Errorf(message, name).WithHint("%s", c.adviceOnUnread(name)))
		}
	}
}

func (c *checker) adviceOnUnread(name string) string {
	advice := "use it in a setting, as ${" + name + "}, or take it out of the sweep"
	var leftOut []string
	for _, step := range c.plan.combination(int(c.plan.combinationOf[0])).Steps() {
		if step.LeftOut == ByCondition {
			leftOut = append(leftOut, step.Stage.Name)
		}
	}
	if len(leftOut) == 0 {
		return advice
	}
	return advice + "; or see why `if` leaves out " + strings.Join(leftOut, ", ")
}

// takesSeveralValues tells a swept parameter from one that is pinned.
func (p *Plan) takesSeveralValues(name string) bool {
	valueAt := func(combination int32) string {
		return eval.Canonical(p.combination(int(combination)).param(name).value)
	}
	first := valueAt(p.combinationOf[0])
	return slices.ContainsFunc(p.combinationOf, func(combination int32) bool { return valueAt(combination) != first })
}

func (c *checker) checkOverridesAreRead() {
	if len(c.spec.SetParams) == 0 {
		return
	}
	reads := c.findReads()
	for _, set := range c.spec.SetParams {
		if reads.includes(set.Name, set.Key) {
			continue
		}
		name := strings.TrimSuffix(set.Name+"."+set.Key, ".")
		c.mistakes.Put(set.Place.Errorf("nothing in the spec reads %s, so setting it would change nothing", name).
			WithHint("a command gets a parameter if its `run` names it as $%s, or its `env` as ${%s}", set.Name, name))
	}
}

// paramReads is the set of parameters that a spec reads, directly or through other parameters.
type paramReads struct {
	spec *spec.Spec
	keys map[string][]string // for each name, the keys that are read of it; "" stands for all of it
}

// findReads also counts the stages that are left out, since they run with other values.
func (c *checker) findReads() paramReads {
	s := c.spec
	reads := paramReads{s, map[string][]string{}}
	for name := range c.paramsRead {
		reads.add(name, "")
	}
	readers := slices.Concat(
		[]*spec.Node{s.Title, s.Description, s.Slurm},
		s.Sweep.Nodes(),
		expressionsOf(slices.Concat(s.Metrics, s.Findings), s.Expect),
	)
	for _, stage := range c.plan.allStages() {
		readers = append(readers, stage.Nodes()...)
	}
	for _, node := range readers {
		reads.addAll(node)
	}
	return reads
}

func (r paramReads) addAll(node *spec.Node) {
	node.Walk(func(scalar *spec.Node) {
		for _, ref := range scalar.Refs() {
			r.add(ref.Name, ref.Member)
		}
		for _, name := range scalar.Variables {
			r.add(name, "")
		}
	})
}

func (r paramReads) add(name, key string) {
	if slices.Contains(r.keys[name], key) {
		return
	}
	r.keys[name] = append(r.keys[name], key)
	if len(r.keys[name]) == 1 {
		for _, declaration := range r.spec.Declarations(name) {
			r.addAll(declaration)
		}
	}
}

func (r paramReads) includes(name, key string) bool {
	keys := r.keys[name]
	return key == "" && len(keys) > 0 || slices.Contains(keys, "") || slices.Contains(keys, key)
}
