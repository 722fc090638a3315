package engine

import (
	"slices"

	"github.com/xp/xp/runner/internal/digest"
)

// waits is what keeps a step or an output from being there, in a run whose executor defers jobs.
type waits struct {
	keys []digest.Hash // of the deferred jobs; some may come twice
	// unknown means that it also waits for jobs that have no keys yet: a search's later trials, or those of an inner
	// spec that takes a value from an output. No executor could place such a step, so none is asked.
	unknown bool
}

func (w *waits) add(other waits) {
	w.keys = append(w.keys, other.keys...)
	w.unknown = w.unknown || other.unknown
}

// addWaits notes that some of the experiment is still to run.
func (x *experiment) addWaits(more waits) {
	x.anyWaits.Store(true)
	if x.outer == nil {
		more.keys = nil // the outermost summary comes after all points anyway, and they may be a million
	}
	x.mu.Lock()
	defer x.mu.Unlock()
	x.waits.add(more)
}

func (x *experiment) currentWaits() waits {
	x.mu.Lock()
	defer x.mu.Unlock()
	return waits{slices.Clone(x.waits.keys), x.waits.unknown}
}
