package runner

import (
	"fmt"
	"slices"
	"strings"

	"github.com/xp/xp/runner/internal/eval"
	"github.com/xp/xp/runner/internal/plan"
	"github.com/xp/xp/runner/internal/results"
)

// This file finds the point at which a Visit opens its shell.

// pinningTrial returns the experiment to visit. If the visit is to a trial of a search, that has the searched
// parameters set to the trial's values: they are not known before the search runs, and after an edit it may never
// propose them again.
func (x *Experiment) pinningTrial(visit Visit) (*Experiment, error) {
	given := visit.At.values()
	isMissing := func(name string) bool {
		value, found := given[name]
		// A label that ends in ~ and a hash may have been cut short, so its last value cannot be trusted.
		return !found || strings.Contains(value, "~")
	}
	var pinned []string
	for _, search := range x.plan.Searches {
		if names := search.Names(); !slices.ContainsFunc(names, isMissing) {
			for _, name := range names {
				pinned = append(pinned, name+"="+given[name])
			}
		}
	}
	if len(pinned) == 0 {
		return x, nil
	}
	if _, err := x.pointToVisit(visit, visit.At.speltAsIn(x.paramsOfPoints)); err == nil {
		return x, nil // a point outside the searches has those values
	}
	slices.Sort(pinned)
	options := x.options
	options.Set = slices.Concat(options.Set, slices.Compact(pinned))
	return Load(x.Path(), options)
}

// pointToVisit returns the first point that at picks, and that does not leave the stage out.
// at is the visit's selection as the points spell it.
func (x *Experiment) pointToVisit(visit Visit, at Selection) (int, error) {
	outer, _, isInner := strings.Cut(visit.Stage, ".")
	if x.plan.Stage(outer).InSummary {
		return results.InSummary, nil
	}
	given := at.values()
	isGiven := func(name string) bool {
		_, found := given[name]
		return found
	}
	var examples []string
	anyPicked := false
	for index := range x.plan.Count() {
		point := x.plan.Point(index)
		params := results.Pairs[any](point.AllParams()).AsText()
		selection := at
		if isInner { // the rest may be about the inner point
			selection = selection.about(params)
		}
		// The plan has only examples of a trial's values, so those cannot pick it.
		if !slices.ContainsFunc(point.SearchedNames(), isGiven) && selection.picks(point.Label(), params) {
			if !point.LeavesOut(visit.Stage) {
				return index, nil
			}
			anyPicked = true
		}
		const mostExamples = 3
		if len(examples) < mostExamples {
			if example := exampleOf(point); !slices.Contains(examples, example) {
				examples = append(examples, example)
			}
		}
	}
	if anyPicked {
		return 0, visit.errLeftOut()
	}
	advice := "--set gives a parameter another value"
	if len(x.plan.Swept) > 0 {
		advice = "its first are " + strings.Join(examples, "; ") + ", and " + advice
	}
	if len(x.plan.Searches) > 0 {
		advice = "for a trial, give all its searched values; " + advice
	}
	return 0, &SpecError{Err: fmt.Errorf("%s has no point%v; %s", x.Path(), visit.At, advice)}
}

// exampleOf shows how --at names a point, with gaps for what is searched.
func exampleOf(point *plan.Point) string {
	searched := point.SearchedNames()
	if len(searched) == 0 {
		return point.Label()
	}
	var conditions []string
	for _, param := range point.Swept() {
		if slices.Contains(searched, param.Label) {
			conditions = append(conditions, param.Label+"=…")
		} else if param.Value != nil {
			conditions = append(conditions, param.Label+"="+eval.Text(param.Value))
		}
	}
	return strings.Join(conditions, ",")
}

// paramsOfPoints yields the parameters of each point, as text.
func (x *Experiment) paramsOfPoints(yield func(map[string]string) bool) {
	for index := range x.plan.Count() {
		if !yield(results.Pairs[any](x.plan.Point(index).AllParams()).AsText()) {
			return
		}
	}
}
