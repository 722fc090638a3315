package plan

import (
	"slices"

	"github.com/xp/xp/runner/internal/diag"
	"github.com/xp/xp/runner/internal/spec"
)

// MaxPoints is the most points that a sweep may have, before any are excluded.
const MaxPoints = 1_000_000

// axis is one factor of a sweep. The points are every combination of one step along each axis.
type axis struct {
	length  int
	columns []column
	reads   []string // the parameters whose defaults its values were made from

	search  *ranges  // if it is a search, whose steps are the trials
	members []member // if it is a union, which has no columns of its own
}

// member is one sweep of a union.
type member struct {
	axes    []axis
	exclude []*spec.Node
	place   diag.Place
	length  int
}

// column is one parameter's values along an axis.
type column struct {
	name     string
	place    diag.Place
	node     *spec.Node // where its values are written
	at       func(step int) (value any, given bool)
	position int   // in Plan.Swept
	round    round // that its values come from, if they are a table's
}

// unknown stands for a value that is made from an output, before that is there.
type unknown struct{}

func newColumn(entry spec.Entry, at func(step int) (any, bool)) column {
	return column{name: entry.Key, place: entry.KeyPlace, node: entry.Node, at: at}
}

// written returns the least part of the spec that holds the value at a step.
func (c column) written(step int) *spec.Node {
	if c.node.Kind == spec.List && step < len(c.node.Items) {
		return c.node.Items[step]
	}
	return c.node
}

// combinationsOf returns the product of the axes' lengths, or more than MaxPoints.
func combinationsOf(axes []axis) int {
	count := 1
	for _, axis := range axes {
		count = min(count*axis.length, MaxPoints+1)
	}
	return count
}

func (p *Plan) combinations() int { return combinationsOf(p.axes) }

// combination returns the point with that number among all combinations, the first axis slowest.
// Parameters that are searched have examples of their values.
func (p *Plan) combination(number int) *Point { return p.combinationWith(number, nil) }

func (p *Plan) combinationWith(number int, proposal []float64) *Point {
	point := p.basePoint()
	point.take(p.axes, number, proposal, make([]param, len(p.Swept)))
	return point
}

// take gives the point the values of one combination of axes. values has room for those of all swept parameters.
func (p *Point) take(axes []axis, number int, proposal []float64, values []param) {
	for a := len(axes) - 1; a >= 0; a-- {
		axis := &axes[a]
		step := number % axis.length
		number /= axis.length
		for _, member := range axis.members {
			if step < member.length {
				p.exclude = append(p.exclude, member.exclude...)
				p.take(member.axes, step, proposal, values)
				break
			}
			step -= member.length
		}
		if axis.search != nil {
			p.search = axis
			p.trial = step
		}
		for i, column := range axis.columns {
			value, given := column.at(step)
			if axis.search != nil && proposal != nil {
				value = axis.search.dimensions[i].value(proposal[i])
			}
			if !given {
				continue
			}
			taken := &values[column.position]
			*taken = param{value: value, node: column.written(step), swept: 1 << column.position, round: column.round}
			if _, isUnknown := value.(unknown); isUnknown {
				taken.value = nil
				taken.err = ErrLater
			}
			p.params[column.name] = taken
		}
	}
}

// basePoint has every parameter at its default.
func (p *Plan) basePoint() *Point { return &Point{plan: p, params: map[string]*param{}} }

// columnsOf returns the columns of axes, with those of the members of unions. A name may come several times.
func columnsOf(axes []axis) (columns []*column) {
	for _, axis := range axes {
		for i := range axis.columns {
			columns = append(columns, &axis.columns[i])
		}
		for _, member := range axis.members {
			columns = append(columns, columnsOf(member.axes)...)
		}
	}
	return columns
}

func findColumn(columns []*column, name string) *column {
	if i := slices.IndexFunc(columns, func(c *column) bool { return c.name == name }); i >= 0 {
		return columns[i]
	}
	return nil
}

func (p *Plan) sweptAt(name string) diag.Place {
	if found := findColumn(columnsOf(p.axes), name); found != nil {
		return found.place
	}
	return p.Spec.Place()
}

// IsSingle reports whether the plan has no sweep, or one whose parameters have all been pinned.
func (p *Plan) IsSingle() bool {
	return !slices.ContainsFunc(columnsOf(p.axes), func(c *column) bool { return !c.node.Pins })
}

// expandSweep evaluates the sweep's values, which see the parameters' defaults. A sweep with mistakes becomes one point
// whose swept parameters have no values, at which the rest of the spec can still be checked.
func (c *checker) expandSweep() {
	p := c.plan
	sweep := c.spec.Sweep
	e := &expander{plan: p, base: p.basePoint()}
	p.axes = e.expand(sweep)
	if sweep.AllowFailures != nil {
		p.AllowFailures = e.whole(sweep.AllowFailures, 0)
	}
	p.Swept = e.numberColumns(p.axes)
	e.checkIndependent(p.axes, p.Swept)
	e.checkGoal(sweep)
	if p.combinations() > MaxPoints {
		e.fail(sweep.Axes[0].KeyPlace.Errorf("the sweep has more than a million points").
			WithHint("sweep fewer values, or sample them with `random`"))
	}
	if len(e.mistakes) == 0 {
		p.findSweptKeys()
		return
	}
	for _, err := range e.mistakes {
		c.report(c.spec.Place(), err)
	}
	for _, name := range slices.Concat(p.Swept, sweep.Names) {
		p.paramNamed[spec.RootOf(name)] = &spec.Node{Place: c.spec.Place(), Broken: true}
	}
	p.axes = nil
	p.Swept = []string{}
	c.broken = true
}
