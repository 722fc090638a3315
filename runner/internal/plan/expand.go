package plan

import (
	"errors"
	"maps"
	"slices"

	"github.com/xp/xp/runner/internal/eval"
	"github.com/xp/xp/runner/internal/spec"
)

// expander turns the sections of a sweep into axes.
type expander struct {
	plan     *Plan
	base     *Point
	axes     []axis // of the sweep or member that is being expanded
	mistakes []error
	search   *spec.Entry // the first, if there is any
}

func (e *expander) fail(err error) { e.mistakes = append(e.mistakes, err) }

func (e *expander) expand(sweep spec.Sweep) []axis {
	outer := e.axes
	defer func() { e.axes = outer }()
	e.axes = nil
	for _, section := range sweep.Axes {
		switch section.Key {
		case "grid":
			e.grid(section.Node)
		case "replicates":
			e.grid(section.Node)
			e.plan.Replicates = section.Keys()
		case "zip":
			e.zip(section.Node)
		case "points":
			e.points(section.Entry)
		case "random":
			e.random(section.Entry)
		case "search":
			e.searchAxis(section.Entry)
		case "union":
			e.union(section)
		}
	}
	e.checkDistinct(e.axes)
	return e.axes
}

// add keeps an axis, unless pinning has taken all its parameters.
func (e *expander) add(added axis) {
	if len(added.columns) > 0 {
		added.reads = slices.Sorted(maps.Keys(e.base.params))
		e.axes = append(e.axes, added)
	}
	clear(e.base.params)
}

// list evaluates a node to a list that is not empty, or returns nil. A single value is a list of one.
func (e *expander) list(node *spec.Node) []any {
	value, err := e.base.evaluate(node, e.base.Scope)
	list, isList := value.([]any)
	switch {
	case errors.Is(err, ErrLater):
		return []any{unknown{}}
	case err != nil:
		e.fail(err)
		return nil
	case node.NamesTable && len(list) == 0:
		e.fail(node.Errorf("the table %s has no rows, so there are no points", node.Text))
		return nil
	case value == nil || isList && len(list) == 0:
		e.fail(node.Errorf("there are no values to sweep").WithHint("list some, as [1, 2, 3] or ${1..3}"))
		return nil
	case !isList && node.Template == nil && spec.LooksLikeRange(node.Text):
		e.fail(node.Errorf("this is one piece of text, not a range").WithHint("write ${%s}", node.Text))
		return nil
	case !isList:
		return []any{value}
	}
	return list
}

func isUnknown(values []any) bool {
	_, is := values[0].(unknown)
	return is
}

func unknownColumn(entry spec.Entry) column {
	return newColumn(entry, func(int) (any, bool) { return unknown{}, true })
}

func listColumn(entry spec.Entry, values []any) column {
	return newColumn(entry, func(step int) (any, bool) { return values[step], true })
}

func (e *expander) grid(section *spec.Node) {
	for _, entry := range section.Entries {
		if values := e.list(entry.Node); values != nil {
			e.add(axis{length: len(values), columns: []column{listColumn(entry, values)}})
		}
	}
}

func (e *expander) zip(section *spec.Node) {
	zipped := axis{length: 1}
	var first string // of the lists whose lengths are known
	for _, entry := range section.Entries {
		values := e.list(entry.Node)
		switch {
		case values == nil:
		case isUnknown(values):
			zipped.columns = append(zipped.columns, unknownColumn(entry))
		case first != "" && len(values) != zipped.length:
			e.fail(entry.Errorf("%s has %d values, and %s has %d", entry.Key, len(values), first, zipped.length).
				WithHint("the lists of a zip go in step; use grid for every combination"))
		default:
			if first == "" {
				first = entry.Key
			}
			zipped.length = len(values)
			zipped.columns = append(zipped.columns, listColumn(entry, values))
		}
	}
	e.add(zipped)
}

func (e *expander) points(section spec.Entry) {
	list := e.list(section.Node)
	switch {
	case list == nil:
	case isUnknown(list):
		e.unknownPoints(section)
	case section.NamesTable:
		e.tablePoints(section, list)
	default:
		e.listedPoints(section.Node, list)
	}
}

func (e *expander) listedPoints(section *spec.Node, list []any) {
	listed := axis{length: len(list)}
	var names []string
	for i, item := range list {
		written := spec.FromData(item, section.Place)
		if section.Kind == spec.List && section.Items[i].Kind == spec.Map {
			written = section.Items[i]
		}
		if written.Kind != spec.Map {
			e.fail(written.Errorf("a point is a map of parameters, not %s", written.Describe()).
				WithHint("write it as {size: 8, levels: 2}; only the sweep of a stage that is a spec can name a table"))
			return
		}
		for _, entry := range written.Entries {
			if len(names) > maxSwept || slices.Contains(names, entry.Key) {
				continue
			}
			names = append(names, entry.Key)
			entry.Node = section
			at := func(step int) (any, bool) { return list[step].(eval.Map).Get(entry.Key) }
			listed.columns = append(listed.columns, newColumn(entry, at))
		}
	}
	for _, column := range listed.columns {
		e.checkGivenOrDefault(column, len(list))
	}
	e.add(listed)
}

// mayBeLeftOut reports whether a point need not give a swept name a value.
func (e *expander) mayBeLeftOut(name string) bool {
	return e.plan.paramNamed[name] != nil || spec.RootOf(name) != name
}

// checkGivenOrDefault refuses a list of points of which one lacks a parameter that has no default.
func (e *expander) checkGivenOrDefault(column column, length int) {
	if e.mayBeLeftOut(column.name) {
		return
	}
	for step := range length {
		if _, given := column.at(step); !given {
			e.fail(column.place.Errorf("point %d of the list has no %s, which has no default", step, column.name).
				WithHint("add it under params"))
			return
		}
	}
}

func (e *expander) union(section spec.Axis) {
	var joined axis
	for i, sweep := range section.Members {
		axes := e.expand(sweep)
		place := section.AsList()[i].Place
		added := member{axes: axes, exclude: sweep.Exclude, place: place, length: combinationsOf(axes)}
		joined.members = append(joined.members, added)
		joined.length = min(joined.length+added.length, MaxPoints+1)
		if len(axes) == 1 && axes[0].search != nil {
			axes[0].search.mayRepeatOthers = true
		}
	}
	if joined.length == 0 {
		e.fail(spec.ErrReported)
		return
	}
	all := columnsOf([]axis{joined})
	for _, member := range joined.members {
		own := columnsOf(member.axes)
		for _, column := range all {
			if findColumn(own, column.name) == nil && !e.mayBeLeftOut(column.name) && len(e.mistakes) == 0 {
				const hint = "make it a key of a map, as in hp.%s; " +
					"or give it a default under params, which this member's rows will then show"
				e.fail(member.place.Errorf("this member of the union has no %s, which has no default", column.name).
					WithHint(hint, column.name))
			}
		}
	}
	e.axes = append(e.axes, joined)
}
