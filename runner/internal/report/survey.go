package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/xp/xp/runner/internal/results"
)

// survey is what one pass over the points learns.
type survey struct {
	header     *results.Header
	firstPoint *results.Point
	statuses   map[results.Status]int
	notes      []string

	params, metrics columns
	rankings        map[string]*ranking // by metric
	causes          *causes
	tallies         tallies
	stages          *stageTimes
	settings        varyingSettings

	// sharedSteps are one and the same computation, with one caption, at every point.
	sharedSteps []results.Step
}

// maxParamLevels is how many distinct values of a parameter are counted.
const maxParamLevels = 1000

func newSurvey(source Source) *survey {
	header := &source.Manifest.Header
	s := &survey{
		header:   header,
		statuses: map[results.Status]int{},
		params:   columns{maxLevels: maxParamLevels, areParameters: true},
		rankings: map[string]*ranking{},
		causes:   newCauses(),
		stages:   newStageTimes(header.Stages),
	}
	overview := source.Manifest.Overview(func(point *results.Point) {
		if point.Index != results.InSummary {
			s.addPoint(point)
		}
		s.addOutcome(point)
	})
	s.notes = overview.Notes
	if header.PointCount == 1 {
		s.sharedSteps = nil
	}
	return s
}

func (s *survey) addPoint(point *results.Point) {
	if s.firstPoint == nil {
		s.firstPoint = point
		s.sharedSteps = slices.Clone(point.Steps)
	}
	differs := func(step results.Step) bool { return !hasSameStep(point, step) }
	s.sharedSteps = slices.DeleteFunc(s.sharedSteps, differs)
	s.statuses[point.Status]++
	s.params.add(point.Params)
	s.metrics.add(point.Metrics)
	s.rank(point)
	s.settings.add(point)
}

// addOutcome takes in what both a point and the summary have.
func (s *survey) addOutcome(point *results.Point) {
	s.causes.add(point, s.header.Swept)
	s.tallies.add(point, s.header.Swept)
	s.stages.add(point)
}

func hasSameStep(point *results.Point, step results.Step) bool {
	if step.Computation == nil || len(step.Files) == 0 {
		return false
	}
	return slices.ContainsFunc(point.Steps, func(other results.Step) bool {
		return other.Stage == step.Stage && other.Computation != nil && other.Computation.Key == step.Computation.Key &&
			other.Caption == step.Caption && len(other.Files) == len(step.Files)
	})
}

// swept returns the columns of the swept parameters.
func (s *survey) swept() []*column {
	var swept []*column
	for _, name := range s.header.Swept {
		if c := s.params.byName[name]; c != nil {
			swept = append(swept, c)
		}
	}
	return swept
}

// settingCount returns the number of points, where those that only replicate each other count once.
func (s *survey) settingCount() int {
	count := s.header.PointCount
	for _, c := range s.swept() {
		if slices.Contains(s.header.Replicates, c.name) {
			count /= len(c.levels)
		}
	}
	return count
}

// featured returns the indexes of the points that the page links to.
func (s *survey) featured() map[int]bool {
	featured := map[int]bool{}
	if best := s.header.Best; best != nil {
		featured[best.Point] = true
	}
	for _, r := range s.rankings {
		for _, entry := range slices.Concat(r.lowest.entries, r.highest.entries) {
			featured[entry.point.Index] = true
		}
	}
	for _, c := range s.causes.all {
		for _, example := range c.Examples {
			featured[example.Index] = true
		}
	}
	for _, t := range s.tallies.all {
		if t.At != nil {
			featured[t.At.Index] = true
		}
	}
	return featured
}

// columns are the parameters, or the metrics, in the order first seen.
type columns struct {
	all           []*column
	byName        map[string]*column
	maxLevels     int
	areParameters bool
}

func (cs *columns) add(pairs results.Pairs[any]) {
	if cs.byName == nil {
		cs.byName = map[string]*column{}
	}
	for _, pair := range pairs {
		c := cs.byName[pair.Label]
		if c == nil {
			c = newColumn(pair.Label, cs.maxLevels)
			c.isParameter = cs.areParameters
			cs.byName[pair.Label] = c
			cs.all = append(cs.all, c)
		}
		c.add(results.AsCell(pair.Value))
	}
}

// fact is a parameter, a metric or a finding.
type fact struct {
	Name string
	shown
	Swept bool
}

func facts(pairs results.Pairs[any], show func(any) shown) []fact {
	var list []fact
	for _, pair := range pairs {
		list = append(list, fact{Name: pair.Label, shown: show(pair.Value)})
	}
	return list
}

// paramFacts lists each parameter with the values that it takes.
func (s *survey) paramFacts() []fact {
	var list []fact
	for _, c := range s.params.all {
		list = append(list, fact{Name: c.name, shown: valuesOf(c), Swept: slices.Contains(s.header.Swept, c.name)})
	}
	return list
}

func valuesOf(c *column) shown {
	const listed = 8
	if len(c.levels) == 1 {
		return showParam(c.levels[0])
	}
	var texts []string
	for _, level := range first(c.levels, listed).Items {
		texts = append(texts, showParam(level).Text)
	}
	if len(c.levels) <= listed {
		return shown{Text: strings.Join(texts, ", ")}
	}
	count := fmt.Sprint(len(c.levels))
	if c.hasManyLevels() {
		count = fmt.Sprint("over ", c.maxLevels)
	}
	if c.numeric() {
		return shown{Text: fmt.Sprintf("%s values, from %s to %s", count, c.showBound(c.low), c.showBound(c.high))}
	}
	return shown{Text: fmt.Sprintf("%s values: %s, …", count, strings.Join(texts, ", "))}
}

// showBound writes the low or the high end of a column.
func (c *column) showBound(x float64) string {
	if !c.hasFloat {
		return fmt.Sprintf("%.0f", x)
	}
	return showBrief(x)
}
