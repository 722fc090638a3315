package engine

import (
	"slices"

	"github.com/xp/xp/runner/internal/digest"
	"github.com/xp/xp/runner/internal/results"
)

// noteDrift marks the results whose reads have changed since their commands ended, as when a library is edited between
// two points of a sweep. Each is true to what it read, so they are kept, but they may not agree with each other.
func (e *Engine) noteDrift() {
	if !e.ranCommand.Load() { // then the run was quick, and has looked at each file once
		return
	}
	changes := e.finder.changesSinceUse(newFinder(e.cache, e.options, e.plan.SecretNames()))
	if len(changes) == 0 {
		return
	}
	for point := range e.manifest.AllPoints() {
		point = point.Copy()
		for i, step := range point.Steps {
			point.Steps[i].Computation = withDrift(step.Computation, changes)
		}
		e.manifest.Put(point)
	}
}

// withDrift returns a copy of a computation with a note if its reads have changed, and otherwise the original.
func withDrift(original *results.Computation, changes map[digest.Hash]string) *results.Computation {
	if original == nil || original.Reads == nil || original.Unstable {
		return original
	}
	change := changes[original.Reads.Set]
	if change == "" {
		return original
	}
	note := change + " later in the run, so some results here are from before that; the next run computes those again"
	noted := *original
	noted.Notes = append(slices.Clip(original.Notes), note)
	return &noted
}

// changesSinceUse returns the first change to each set of reads that a step has used. fresh has looked at no file yet.
func (f *finder) changesSinceUse(fresh *finder) map[digest.Hash]string {
	changes := map[digest.Hash]string{}
	for hash, value := range f.used.Range {
		used := value.(usedSet)
		set := f.readSet(used.ref)
		if set == nil {
			continue
		}
		if found := fresh.checker().ChangesFor(set, used.stage); len(found) > 0 {
			changes[hash.(digest.Hash)] = found[0].Path + " changed"
		}
	}
	return changes
}
