// Package compare says how two runs of a spec differ, and why.
package compare

import (
	"fmt"
	"slices"
	"strings"

	"github.com/xp/xp/runner/internal/digest"
	"github.com/xp/xp/runner/internal/eval"
	"github.com/xp/xp/runner/internal/results"
	"github.com/xp/xp/stages"
)

// Change is one named value, before and after. A value that is absent is nil.
type Change struct {
	Name   string       `json:"name"`
	Before results.Cell `json:"before"`
	After  results.Cell `json:"after"`
}

// changes lists the labels whose values differ.
func changes[T any](before, after results.Pairs[T]) []Change {
	found := []Change{}
	for _, pair := range slices.Concat(after, before) {
		change := Change{Name: pair.Label}
		if value, had := before.Get(pair.Label); had {
			change.Before.Value = value
		}
		if value, has := after.Get(pair.Label); has {
			change.After.Value = value
		}
		listed := slices.ContainsFunc(found, func(c Change) bool { return c.Name == pair.Label })
		if !listed && eval.Canonical(change.Before.Value) != eval.Canonical(change.After.Value) {
			found = append(found, change)
		}
	}
	return found
}

// String writes "beam 10 → 20", or only the name where the values are too long to read.
func (c Change) String() string {
	const longest = 44
	before, after := show(rounded(c.Before.Value)), show(rounded(c.After.Value))
	if before == after {
		before, after = show(c.Before.Value), show(c.After.Value)
	}
	if len(before) > longest || len(after) > longest {
		return c.Name + " changed"
	}
	return fmt.Sprintf("%s %s → %s", c.Name, before, after)
}

// rounded hides a float's last digits, which are mostly noise.
func rounded(value any) any {
	if number, isFloat := value.(float64); isFloat {
		return eval.Rounded(number, 11)
	}
	return value
}

func show(value any) string {
	if text, isText := value.(string); value == nil {
		return "(none)"
	} else if isText && text != "" && !strings.ContainsFunc(text, func(r rune) bool { return r <= ' ' }) {
		return text
	}
	return eval.Canonical(value)
}

// Reasons lists the facts in which two runs' keys differ. paths, from the later manifest, gives files their names.
func Reasons(before, after *results.Run, paths []results.Path) []string {
	if before.Use != after.Use {
		return []string{Change{"use", results.Cell{Value: before.Use}, results.Cell{Value: after.Use}}.String()}
	}
	var reasons []string
	settings := changes(before.Settings, after.Settings)
	for _, change := range slices.Concat(settings, changes(before.Params, after.Params)) {
		reasons = append(reasons, change.String())
	}
	for _, change := range changes(before.Inputs, after.Inputs) {
		hash, has := change.After.Value.(digest.Hash)
		switch path := slices.IndexFunc(paths, func(p results.Path) bool { return p.Hash == hash }); {
		case slices.ContainsFunc(settings, func(c Change) bool { return c.Name == change.Name }): // it names another file
		case !has || change.Before.Value == nil:
			reasons = append(reasons, change.Name+map[bool]string{true: " added", false: " removed"}[has])
		case path >= 0:
			reasons = append(reasons, paths[path].Written+" changed")
		default:
			reasons = append(reasons, "the input "+change.Name+" changed")
		}
	}
	for _, change := range changes(before.Identity, after.Identity) {
		if change.Name == results.BinaryFact {
			reasons = append(reasons, "xp itself changed")
		} else {
			reasons = append(reasons, change.String())
		}
	}
	return reasons
}

// side is one manifest, indexed for comparison with another.
type side struct {
	*results.Manifest
	runs   map[digest.Hash]*results.Run
	points map[string]*results.Point
	swept  []string // in either manifest, so that a single run finds its place in a later sweep
}

func index(m, other *results.Manifest) side {
	s := side{m, m.RunsByKey(), make(map[string]*results.Point, len(m.Points)), slices.Concat(m.Swept, other.Swept)}
	for _, point := range m.Points {
		s.points[s.identity(point)] = point
	}
	return s
}

// identity is a point's swept values, whatever the order of the sweep's keys.
func (s side) identity(point *results.Point) string {
	values := map[string]any{}
	for _, name := range s.swept {
		values[name], _ = point.Params.Get(name)
	}
	return stages.FormatCell(values)
}

// twin returns the point that stands here for one of another manifest's, or nil.
func (s side) twin(other *results.Manifest, point *results.Point) *results.Point {
	switch {
	case point == other.Summary:
		return s.Summary
	case len(s.Points) == 1 && len(other.Points) == 1:
		return s.Points[0]
	}
	return s.points[s.identity(point)]
}

// run returns a stage's run at a point, or nil.
func (s side) run(point *results.Point, stage string) *results.Run {
	if point == nil || point.Step(stage) == nil {
		return nil
	}
	return s.runs[point.Step(stage).Key]
}
