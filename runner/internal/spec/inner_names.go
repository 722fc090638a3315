package spec

import (
	"slices"
	"strings"
)

// This file resolves names that reach into a stage that is a spec, such as cv.fit.model.

// OutputsReadOf returns the names of the outputs that the spec reads as stage.output.
func (s *Spec) OutputsReadOf(stage string) (names []string) {
	s.walkOwn(func(scalar *Node) {
		if name, found := strings.CutPrefix(scalar.Text, stage+"."); found && identifier.MatchString(name) {
			names = append(names, name)
		}
		for _, ref := range scalar.Refs() {
			if ref.Name == stage && ref.Member != "" {
				names = append(names, ref.Member)
			}
		}
	})
	slices.Sort(names)
	return slices.Compact(names)
}

// walkOwn visits the scalars that see this spec's names: not those of an inner spec, but its imports.
func (s *Spec) walkOwn(visit func(*Node)) {
	for _, entry := range s.root.Entries {
		if entry.Key != "stages" && entry.Key != "summary" {
			entry.Walk(visit)
		}
	}
	for _, stage := range s.AllStages() {
		for _, node := range stage.Nodes() {
			node.Walk(visit)
		}
	}
}

// The outputs of a stage that is a spec are its sweep table, and these two groups beside one for each inner stage.
const (
	MetricsGroup  = "metrics"
	FindingsGroup = "findings"
)

// isGroup is the spec's [eval.Groups].
func (s *Spec) isGroup(name, member string) bool {
	stage := s.StageNamed(name)
	if stage == nil || stage.Nested == nil || member == "" || s.root.Get("params").Get(name).Get(member) != nil {
		return false
	}
	first, rest, deeper := strings.Cut(member, ".")
	if !deeper {
		isRanking := first == RankingTable && stage.Nested.Spec.StageNamed(first) == nil
		return first != SweepTable && !isRanking
	}
	return stage.Nested.Spec.isGroup(first, rest)
}

// joinGroups lets the spec's expressions read the outputs of inner stages.
func (s *Spec) joinGroups() {
	isSpec := func(stage *Stage) bool { return stage.Nested != nil }
	if !slices.ContainsFunc(s.AllStages(), isSpec) {
		return
	}
	s.walkOwn(func(scalar *Node) {
		if scalar.Expression != nil {
			scalar.Expression = scalar.Expression.Grouped(s.isGroup)
		}
		if scalar.Template == nil {
			return
		}
		for i, hole := range scalar.Template.Holes {
			scalar.Template.Holes[i].Expression = hole.Grouped(s.isGroup)
		}
	})
}

// StageNamed returns a stage of the points or of the summary, or nil. cv.fit is the stage fit of the inner spec of cv.
func (s *Spec) StageNamed(name string) *Stage {
	first, rest, deeper := strings.Cut(name, ".")
	for _, stage := range s.AllStages() {
		switch {
		case stage.Name != first:
		case !deeper:
			return stage
		case stage.Nested != nil:
			return stage.Nested.Spec.StageNamed(rest)
		}
	}
	return nil
}

// AllStageNames returns the names of the spec's stages and of those within them, as cv.fit, sorted.
func (s *Spec) AllStageNames() (names []string) {
	for _, stage := range s.AllStages() {
		if stage.Kind != StandInKind {
			names = append(names, stage.Name)
		}
		if stage.Nested != nil {
			for _, inner := range stage.Nested.Spec.AllStageNames() {
				names = append(names, stage.Name+"."+inner)
			}
		}
	}
	slices.Sort(names)
	return names
}
