package engine

import (
	"github.com/xp/xp/runner/internal/digest"
	"github.com/xp/xp/runner/internal/results"
)

// A fixed step reads no swept parameter, and neither does any step before it. So it comes to the same at every point.
// Once one point has a result for it, later points copy that, and need no action and no key of their own.

// fixedResult is what a fixed step has come to.
type fixedResult struct {
	computation *results.Computation
	lineage     digest.Hash
}

// offerResult lets later points copy the step's result, if it is fixed and has one.
func (s *step) offerResult() {
	if s.planned.IsFixed() && s.failure == nil && len(s.set.experiment.plan.Swept) > 0 {
		s.set.experiment.fixed.LoadOrStore(s.planned, &fixedResult{s.computation, s.lineage})
	}
}

// copyResult settles the step with what an earlier point found, and reports whether there was such a result.
func (s *step) copyResult() bool {
	if !s.planned.IsFixed() {
		return false
	}
	found, known := s.set.experiment.fixed.Load(s.planned)
	if !known {
		return false
	}
	result := found.(*fixedResult)
	s.computation = result.computation
	s.key = result.computation.Key
	s.lineage = result.lineage
	s.join()
	s.tellOfLog()
	return true
}
