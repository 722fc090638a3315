package engine

import (
	"slices"

	"github.com/xp/xp/runner/internal/digest"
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
			if run := step.Run; run != nil && run.Reads != nil && !run.Unstable && changes[run.Reads.Set] != "" {
				noted := *run
				noted.Notes = append(slices.Clip(run.Notes), driftNote(changes[run.Reads.Set]))
				point.Steps[i].Run = &noted
			}
		}
		e.manifest.Put(point)
	}
}

func driftNote(change string) string {
	return change + " later in the run, so some results here are from before that; the next run computes those again"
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
		if found := fresh.checker.ChangesFor(set, used.stage); len(found) > 0 {
			changes[hash.(digest.Hash)] = found[0].Path + " changed"
		}
	}
	return changes
}
