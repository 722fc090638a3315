package compare

import (
	"slices"
	"strings"

	"github.com/xp/xp/runner/internal/digest"
	"github.com/xp/xp/runner/internal/eval"
	"github.com/xp/xp/runner/internal/results"
	"github.com/xp/xp/stages"
)

// Matcher finds the point of one manifest that stands for a point of another.
type Matcher struct {
	manifest *results.Manifest
	single   bool     // both have one point, so those stand for each other whatever their parameters
	swept    []string // in either manifest, so that a single run finds its place in a later sweep
	// mixedEncodings means that one of them is of the first encoding, which has 1 for 1.0.
	mixedEncodings bool
	indices        map[digest.Short]int32
}

// NewMatcher indexes m's points for those of another run. Of that it needs only Encoding, PointCount and Swept.
func NewMatcher(m *results.Manifest, other results.Header) *Matcher {
	sweptInEither := slices.Concat(m.Swept, other.Swept)
	slices.Sort(sweptInEither)
	matcher := &Matcher{
		manifest:       m,
		single:         m.PointCount == 1 && other.PointCount == 1,
		mixedEncodings: m.Encoding != other.Encoding,
		swept:          slices.Compact(sweptInEither),
		indices:        make(map[digest.Short]int32, m.PointCount),
	}
	for point := range m.BriefPoints() {
		matcher.indices[matcher.identity(point)] = int32(point.Index)
	}
	return matcher
}

// identity stands for a point's swept values, whatever the order of the sweep's keys.
func (m *Matcher) identity(point *results.Point) digest.Short {
	var facts digest.Key
	for _, name := range m.swept {
		value, _ := point.Params.Get(name)
		if number, isFloat := value.(float64); isFloat && m.mixedEncodings {
			value = eval.Whole(number)
		}
		facts.Add(eval.Canonical(value))
	}
	return facts.Sum().Short()
}

// Twin returns the point that stands for other, or nil.
func (m *Matcher) Twin(other *results.Point) *results.Point {
	if other.Index == results.InSummary {
		return m.manifest.Summary
	}
	if m.single {
		return m.manifest.Point(0)
	}
	if index, found := m.indices[m.identity(other)]; found {
		return m.manifest.Point(int(index))
	}
	return nil
}

// HasTwin reports whether a point stands for other, which is no summary.
func (m *Matcher) HasTwin(other *results.Point) bool {
	_, found := m.indices[m.identity(other)]
	return found || m.single
}

// label names a point. One that is no part of a sweep is named by what the other version sweeps.
func (m *Matcher) label(point *results.Point) string {
	if point.Label != "" {
		return point.Label
	}
	var parts []string
	for _, name := range m.swept {
		value, _ := point.Params.Get(name)
		parts = append(parts, name+"="+stages.FormatParameter(value))
	}
	return strings.Join(parts, ",")
}

// computationOf returns a stage's computation at a point, or nil.
func computationOf(point *results.Point, stage string) *results.Computation {
	if point == nil || point.Step(stage) == nil {
		return nil
	}
	return point.Step(stage).Computation
}
