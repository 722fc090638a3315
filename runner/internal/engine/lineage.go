package engine

import (
	"slices"

	"github.com/xp/xp/runner/internal/digest"
	"github.com/xp/xp/runner/internal/eval"
	"github.com/xp/xp/runner/internal/plan"
	"github.com/xp/xp/runner/internal/results"
)

// A lineage is a hash that tells replicates from copies. It covers a step's key and those of all steps that it
// descends from. The key alone would not do: seeds that happen to predict alike share the key of their evaluation,
// and are replicates nonetheless.

// findLineage returns the step's lineage, once it has its key and its inputs.
func (s *step) findLineage() digest.Hash {
	return digest.SumFacts(func(facts *digest.Key) {
		facts.AddHash("key", s.key)
		for _, source := range s.inputs {
			facts.AddHash("input", source.lineage)
		}
		s.addLineageOfSettings(facts)
	})
}

// addLineageOfSettings covers the steps whose outputs the step's settings read, and those of the stages around it.
func (s *step) addLineageOfSettings(facts *digest.Key) {
	facts.AddHash("outer", s.set.experiment.lineage)
	for _, needed := range s.needs {
		isInput := func(input *plan.Input) bool { return input.Stage == needed.stage() }
		if !slices.ContainsFunc(s.planned.Inputs, isInput) {
			facts.AddHash("needs", needed.wholeLineage())
		}
	}
}

// wholeLineage sees through a step whose place an outer one takes.
func (s *step) wholeLineage() digest.Hash {
	if standIn := s.planned.StandIn; standIn != nil {
		if outer := s.set.experiment.outer.set.named[standIn.Stage]; outer != nil {
			return outer.wholeLineage()
		}
	}
	return s.lineage
}

// recordLineages gives each of the set's metrics the lineage of what it has read.
func (s *stepSet) recordLineages(bases []plan.Basis) {
	s.point.Lineages = nil
	for i, basis := range bases {
		lineage := digest.SumFacts(func(facts *digest.Key) {
			facts.Add(eval.Canonical(s.point.Metrics[i].Value))
			facts.Add(basis.Params...)
			facts.AddHash("outer", s.experiment.lineage)
			for _, source := range s.sourcesOf(basis.Outputs) {
				facts.AddHash("output", source.lineage)
			}
		})
		s.point.Lineages = append(s.point.Lineages, lineage)
	}
}

// lineageOfPoint covers all steps and metrics of one point.
func lineageOfPoint(point *results.Point) digest.Hash {
	return digest.SumFacts(func(facts *digest.Key) {
		for i := range point.Steps {
			*facts = append(*facts, point.Steps[i].Lineage[:]...)
		}
		for _, lineage := range point.Lineages {
			*facts = append(*facts, lineage[:]...)
		}
	})
}

// lineageOfPoints covers all steps and metrics of a sweep's points.
func lineageOfPoints(records *results.Manifest) digest.Hash {
	var hash digest.Hasher
	for point := range records.BriefPoints() {
		hash.Write(point.Lineage[:])
	}
	return hash.Sum()
}

// lineageNumbers numbers lineages from 1, in the order in which they are met. Tables hold these numbers, which stay the
// same when keys change. Inner sweeps that are gathered together share one numbering, so that their copies show too.
type lineageNumbers map[digest.Short]int

func (r lineageNumbers) of(lineage digest.Hash) int {
	short := lineage.Short()
	if r[short] == 0 {
		r[short] = len(r) + 1
	}
	return r[short]
}
