package plan

import (
	"slices"
	"strings"

	"github.com/xp/xp/runner/internal/spec"
	"github.com/xp/xp/stages"
)

// This file checks that the axes of a sweep go together.

// checkDistinct refuses axes that are to be combined, and that have a parameter in common or more than one search.
func (e *expander) checkDistinct(axes []axis) {
	var earlier []*column
	searched := false
	for i := range axes {
		own := columnsOf(axes[i : i+1])
		for _, column := range own {
			if findColumn(earlier, column.name) != nil {
				e.fail(column.place.Errorf("%s is swept twice", column.name).
					WithHint("keep it in one part of the sweep"))
			}
		}
		if len(earlier) > maxSwept {
			return // as numberColumns will say
		}
		earlier = append(earlier, own...)
		if hasSearch(axes[i]) && searched {
			e.fail(own[0].place.Errorf("a point can belong to one search only").
				WithHint("put these ranges in each member's search"))
		}
		searched = searched || hasSearch(axes[i])
	}
}

func hasSearch(a axis) bool {
	within := func(m member) bool { return slices.ContainsFunc(m.axes, hasSearch) }
	return a.search != nil || slices.ContainsFunc(a.members, within)
}

// numberColumns returns the names of the axes' parameters, and gives each column its position among them.
func (e *expander) numberColumns(axes []axis) []string {
	names := []string{}
	for _, column := range columnsOf(axes) {
		column.position = slices.Index(names, column.name)
		if column.position >= 0 {
			continue
		}
		for _, other := range names {
			if strings.HasPrefix(column.name, other+".") || strings.HasPrefix(other, column.name+".") {
				const message = "%s and %s are both swept, and one is part of the other"
				e.fail(column.place.Errorf(message, other, column.name).
					WithHint("sweep either the whole map or its keys"))
			}
		}
		column.position = len(names)
		names = append(names, column.name)
		if len(names) > maxSwept {
			e.fail(column.place.Errorf("a sweep may set %d parameters at most", maxSwept))
			return names
		}
	}
	return names
}

// checkIndependent refuses values that are made from the default of a parameter which another axis sweeps.
func (e *expander) checkIndependent(axes []axis, swept []string) {
	for i, axis := range axes {
		for _, member := range axis.members {
			e.checkIndependent(member.axes, swept)
		}
		for _, name := range axis.reads {
			first := axis.columns[0]
			if slices.Contains(swept, name) && findColumn(columnsOf(axes[i:i+1]), name) == nil {
				e.fail(first.place.Errorf("the values of %s depend on %s, which is swept too", first.name, name).
					WithHint("sweep a factor or an offset instead, and work %s out from it under params", first.name))
			}
		}
	}
}

// checkGoal fills in the plan's Goal.
func (e *expander) checkGoal(sweep spec.Sweep) {
	goal := sweep.Goal
	if goal.Node == nil {
		if e.search != nil {
			e.fail(e.search.KeyPlace.Errorf("a search needs a metric to improve").
				WithHint("add `minimize: METRIC` or `maximize: METRIC` to the sweep"))
		}
		return
	}
	metrics := spec.KeysOf(e.plan.Spec.Metrics)
	if slices.Contains(metrics, goal.Text) {
		e.plan.Goal = &Goal{Metric: goal.Text, Maximize: goal.Key == "maximize"}
		return
	}
	hint := stages.Suggest(goal.Text, metrics)
	if len(metrics) == 0 || strings.ContainsAny(goal.Text, ".( ") {
		hint = "give it a name under `metrics`, and write that name here"
	}
	e.fail(goal.Errorf("there is no metric %q to %s", goal.Text, goal.Key).WithHint("%s", hint))
}
