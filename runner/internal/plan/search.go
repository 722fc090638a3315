package plan

import (
	"fmt"
	"math"
	"slices"

	"github.com/xp/xp/runner/internal/digest"
	"github.com/xp/xp/runner/internal/eval"
	"github.com/xp/xp/runner/internal/search"
	"github.com/xp/xp/runner/internal/spec"
)

// A search is an axis whose steps are its trials. So its points have their numbers before they have their values,
// and it combines with the other axes as any does. The check sees examples in place of the values.

// maxTrials bounds the time of a proposal, which grows with the number of trials before it.
const maxTrials = 2000

// Goal is the metric that a sweep is to improve.
type Goal struct {
	Metric   string
	Maximize bool
}

// ranges is what a search section says.
type ranges struct {
	dimensions     []dimension // one for each column of the axis
	seed, parallel int
	// mayRepeatOthers means that nothing tells its points from those of the other members of its union.
	mayRepeatOthers bool
}

// Search is the search of one combination of the other swept parameters.
type Search struct {
	Label    string // of that combination
	Space    search.Space
	Seed     int
	Parallel int     // proposal k sees the results up to k − Parallel
	Trials   [][]int // the points of each: one for each replicate

	axis *axis
}

func (e *expander) searchAxis(section spec.Entry) {
	if !section.Get("count").Given() {
		e.fail(section.Errorf("a search needs `count`, its number of settings to try"))
		return
	}
	count := e.wholeSetting(section, "count", 1)
	if count > maxTrials {
		e.fail(section.Get("count").Errorf("a search may try %d settings at most", maxTrials).
			WithHint("for more, draw them with `random`"))
	}
	r := &ranges{
		seed:     e.wholeSetting(section, "seed", math.MinInt),
		parallel: e.wholeSetting(section, "parallel", 1),
	}
	e.plan.DrawSeeds = append(e.plan.DrawSeeds, r.seed)
	searched := axis{search: r}
	settings := 1.0 // how many different ones there are to try
	for _, entry := range spec.RangedParams(section) {
		d := e.dimension(entry)
		d.options = distinct(d.options)
		if d.Kind == search.Choice {
			d = among(d.options)
		}
		if d.Kind == search.Choice || d.Kind == search.Integer {
			settings *= d.High - d.Low + 1
		} else {
			settings = math.Inf(1)
		}
		r.dimensions = append(r.dimensions, d)
		at := func(trial int) (any, bool) { return d.value(d.example(entry.Key, trial)), true }
		searched.columns = append(searched.columns, newColumn(entry, at))
	}
	searched.length = int(min(float64(count), settings))
	if e.search == nil && len(searched.columns) > 0 {
		e.search = &section
	}
	e.add(searched)
}

func distinct(values []any) (kept []any) {
	seen := map[string]bool{}
	for _, value := range values {
		if _, isUnknown := value.(unknown); isUnknown {
			return values
		}
		if text := eval.Canonical(value); !seen[text] {
			seen[text] = true
			kept = append(kept, value)
		}
	}
	return kept
}

// example returns the numbers at which a range is checked: each option in turn, or both ends and then random ones.
func (d dimension) example(name string, trial int) float64 {
	switch {
	case d.Kind == search.Choice:
		return float64(trial % len(d.options))
	case trial == 0:
		return d.Low
	case trial == 1:
		return d.High
	}
	return d.draw(stream(0, name, trial))
}

// Names returns those of the parameters whose values the search proposes.
func (s *Search) Names() []string { return s.axis.names() }

// SearchedNames is [Search.Names] for the search that the point belongs to, if any.
func (p *Point) SearchedNames() []string {
	if p.search == nil {
		return nil
	}
	return p.search.names()
}

func (a *axis) names() (names []string) {
	for i := range a.columns {
		names = append(names, a.columns[i].name)
	}
	return names
}

// searched returns the parameters whose values at the point are proposed by a search.
func (p *Point) searched() (set sweptSet) {
	if p.search != nil {
		for _, column := range p.search.columns {
			set |= 1 << column.position
		}
	}
	return set
}

// identity is the same for points that repeat each other.
func (p *Point) identity() string {
	if p.search == nil {
		return p.Label()
	}
	return fmt.Sprintf("%s %p %d", p.labelWithout(p.searched()), p.search, p.trial)
}

type searchID struct {
	axis  *axis
	label string
}

// addTrial lists a point with its search.
func (c *checker) addTrial(point *Point) {
	p := c.plan
	omitted := point.searched()
	for _, name := range p.Replicates {
		omitted |= 1 << slices.Index(p.Swept, name)
	}
	id := searchID{point.search, point.labelWithout(omitted)}
	s := c.searches[id]
	if s == nil {
		r := point.search.search
		s = &Search{Label: id.label, Seed: r.seed, Parallel: r.parallel, axis: point.search}
		s.Trials = make([][]int, point.search.length)
		for _, d := range r.dimensions {
			s.Space = append(s.Space, d.Dimension)
		}
		if c.searches == nil {
			c.searches = map[searchID]*Search{}
		}
		c.searches[id] = s
		p.Searches = append(p.Searches, s)
		p.grows = true
	}
	s.Trials[point.trial] = append(s.Trials[point.trial], point.Index)
}

// Proposed returns a point of a search, with a number for each dimension of its Space.
func (p *Plan) Proposed(index int, proposal []float64) *Point {
	point := p.combinationWith(int(p.combinationOf[index]), proposal)
	point.Index = index
	return point
}

// Examples returns points that show what a search runs, whatever its count: its ends, and each of its options.
func (p *Plan) Examples(s *Search) (points []*Point) {
	dimensions := s.axis.search.dimensions
	count := 2
	for _, d := range dimensions {
		count = max(count, len(d.options))
	}
	for trial := range count {
		var proposal []float64
		for i, d := range dimensions {
			proposal = append(proposal, d.example(s.axis.columns[i].name, trial))
		}
		for _, index := range s.Trials[0] {
			points = append(points, p.Proposed(index, proposal))
		}
	}
	return points
}

// Facts returns what a search's proposals depend on, besides the results.
func (s *Search) Facts() (facts digest.Key) {
	facts.Add(s.Label, fmt.Sprint(s.Space, s.Seed, s.Parallel))
	for i, d := range s.axis.search.dimensions {
		facts.Add(s.axis.columns[i].name, eval.Canonical(d.options))
	}
	return facts
}

// Grows reports whether some points or steps are known only once others have run.
func (p *Plan) Grows() bool { return p.grows }
