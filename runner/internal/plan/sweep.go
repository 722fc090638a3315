package plan

import (
	"maps"
	"slices"

	"github.com/xp/xp/runner/internal/diag"
	"github.com/xp/xp/runner/internal/eval"
	"github.com/xp/xp/runner/internal/spec"
)

// MaxPoints is the most points that a sweep may have, before any are excluded.
const MaxPoints = 1_000_000

// axis is one factor of a sweep. The points are every combination of one step along each axis.
type axis struct {
	length  int
	columns []column
	reads   []string // the parameters whose defaults its values were made from
}

// column is one parameter's values along an axis.
type column struct {
	name  string
	place diag.Place
	node  *spec.Node // where its values are written
	at    func(step int) (value any, given bool)
}

// written returns the least part of the spec that holds the value at a step.
func (c column) written(step int) *spec.Node {
	if c.node.Kind == spec.List {
		return c.node.Items[step]
	}
	return c.node
}

func listColumn(entry spec.Entry, values []any) column {
	return column{entry.Key, entry.KeyPlace, entry.Node, func(step int) (any, bool) { return values[step], true }}
}

// combinations returns the product of the axes' lengths, or more than MaxPoints.
func (p *Plan) combinations() int {
	count := 1
	for _, axis := range p.axes {
		count = min(count*axis.length, MaxPoints+1)
	}
	return count
}

// combination returns the point with that number among all combinations, the first axis slowest.
func (p *Plan) combination(number int) *Point {
	point := p.basePoint()
	values := make([]param, len(p.Swept))
	position := len(p.Swept)
	for _, axis := range slices.Backward(p.axes) {
		step := number % axis.length
		number /= axis.length
		for _, column := range slices.Backward(axis.columns) {
			position--
			if value, given := column.at(step); given {
				values[position] = param{value: value, node: column.written(step), swept: 1 << position}
				point.params[column.name] = &values[position]
			}
		}
	}
	return point
}

// basePoint has every parameter at its default.
func (p *Plan) basePoint() *Point { return &Point{plan: p, params: map[string]*param{}} }

func (p *Plan) sweptAt(name string) diag.Place {
	for _, axis := range p.axes {
		for _, column := range axis.columns {
			if column.name == name {
				return column.place
			}
		}
	}
	return p.Spec.Place()
}

// expandSweep evaluates the sweep's values, which see the parameters' defaults. A sweep with mistakes becomes one point
// whose swept parameters have no values, at which the rest of the spec can still be checked.
func (c *checker) expandSweep() {
	p := c.plan
	e := expander{base: p.basePoint()}
	for _, section := range c.spec.Sweep.Axes {
		switch section.Key {
		case "grid":
			e.grid(section.Node)
		case "zip":
			e.zip(section.Node)
		case "points":
			e.points(section.Node)
		case "random":
			e.random(section.Node)
		}
	}
	p.axes = e.axes
	p.Swept = e.swept()
	if p.combinations() > MaxPoints {
		e.fail(c.spec.Sweep.Axes[0].KeyPlace.Errorf("the sweep has more than a million points").
			WithHint("sweep fewer values, or sample them with `random`"))
	}
	if len(e.mistakes) == 0 {
		return
	}
	for _, err := range e.mistakes {
		c.report(c.spec.Place(), err)
	}
	for _, name := range slices.Concat(p.Swept, c.spec.Sweep.Names) {
		p.paramNamed[name] = &spec.Node{Place: c.spec.Place(), Broken: true}
	}
	p.axes = nil
	p.Swept = []string{}
}

// swept returns the names of the axes' parameters, and checks that they are distinct and independent.
func (e *expander) swept() []string {
	names := []string{}
	for _, axis := range e.axes {
		for _, column := range axis.columns {
			if slices.Contains(names, column.name) {
				e.fail(column.place.Errorf("%s is swept twice", column.name).
					WithHint("keep it in one of grid, zip, points and random"))
			}
			names = append(names, column.name)
			if len(names) > maxSwept {
				e.fail(column.place.Errorf("a sweep may set %d parameters at most", maxSwept))
				return names
			}
		}
	}
	for _, axis := range e.axes {
		first := axis.columns[0]
		for _, name := range axis.reads {
			if slices.Contains(names, name) && !hasColumn(axis.columns, name) {
				e.fail(first.place.Errorf("the values of %s depend on %s, which is swept too", first.name, name).
					WithHint("sweep a factor or an offset instead, and work %s out from it under params", first.name))
			}
		}
	}
	return names
}

func hasColumn(columns []column, name string) bool {
	return slices.ContainsFunc(columns, func(c column) bool { return c.name == name })
}

// expander turns the sections of a sweep into axes.
type expander struct {
	base     *Point
	axes     []axis
	mistakes []error
}

func (e *expander) fail(err error) { e.mistakes = append(e.mistakes, err) }

// add keeps an axis, unless pinning has taken all its parameters.
func (e *expander) add(length int, columns ...column) {
	if len(columns) > 0 {
		e.axes = append(e.axes, axis{length, columns, slices.Sorted(maps.Keys(e.base.params))})
	}
	clear(e.base.params)
}

// list evaluates a node to a list that is not empty, or returns nil. A single value is a list of one.
func (e *expander) list(node *spec.Node) []any {
	value, err := e.base.evaluate(node, e.base.Scope)
	list, isList := value.([]any)
	switch {
	case err != nil:
		e.fail(err)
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

func (e *expander) grid(section *spec.Node) {
	for _, entry := range section.Entries {
		if values := e.list(entry.Node); values != nil {
			e.add(len(values), listColumn(entry, values))
		}
	}
}

func (e *expander) zip(section *spec.Node) {
	var columns []column
	var length int
	for _, entry := range section.Entries {
		switch values := e.list(entry.Node); {
		case values == nil:
		case length > 0 && len(values) != length:
			e.fail(entry.Errorf("%s has %d values, and %s has %d", entry.Key, len(values), columns[0].name, length).
				WithHint("the lists of a zip go in step; use grid for every combination"))
		default:
			length = len(values)
			columns = append(columns, listColumn(entry, values))
		}
	}
	e.add(length, columns...)
}

func (e *expander) points(section *spec.Node) {
	list := e.list(section)
	var columns []column
	for i, item := range list {
		written := spec.FromData(item, section.Place)
		if section.Kind == spec.List && section.Items[i].Kind == spec.Map {
			written = section.Items[i]
		}
		if written.Kind != spec.Map {
			e.fail(written.Errorf("a point is a map of parameters, not %s", written.Describe()).
				WithHint("write it as {size: 8, levels: 2}"))
			return
		}
		for _, entry := range written.Entries {
			if len(columns) > maxSwept || hasColumn(columns, entry.Key) {
				continue
			}
			at := func(step int) (any, bool) { return list[step].(eval.Map).Get(entry.Key) }
			columns = append(columns, column{entry.Key, entry.KeyPlace, section, at})
		}
	}
	for _, column := range columns {
		e.checkGivenOrDefault(column, len(list))
	}
	e.add(len(list), columns...)
}

// checkGivenOrDefault refuses a list of points of which one lacks a parameter that has no default.
func (e *expander) checkGivenOrDefault(column column, length int) {
	if e.base.plan.paramNamed[column.name] != nil {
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
