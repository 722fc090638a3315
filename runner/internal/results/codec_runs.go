package results

import (
	"sync"

	"github.com/xp/xp/runner/internal/wire"
)

// sharedRuns keeps the runs that many points have, such as those of the stages that read no swept parameter.
// An encoded point then holds only the run's number.
type sharedRuns struct {
	mu     sync.Mutex
	all    []*Run
	number map[*Run]int  // from 1
	recent map[*Run]bool // one that comes again is shared
}

// maxSharedRuns bounds the memory that shared and recent runs take.
const maxSharedRuns = 1024

// code codes a run by its number if it is shared, and otherwise in full.
func (runs *sharedRuns) code(c *wire.Coder, run **Run) {
	number := runs.numberOf(*run)
	wire.Int(c, &number)
	switch {
	case number == 0:
		wire.Optional(c, run, codeRun)
	case c.Decoding():
		*run = runs.numbered(number)
	}
}

// numberOf returns 0 for a run that is not shared.
func (runs *sharedRuns) numberOf(run *Run) int {
	if run == nil {
		return 0
	}
	runs.mu.Lock()
	defer runs.mu.Unlock()
	if runs.number == nil {
		runs.number = map[*Run]int{}
		runs.recent = map[*Run]bool{}
	}
	if runs.number[run] > 0 || len(runs.all) == maxSharedRuns {
		return runs.number[run]
	}
	if runs.recent[run] {
		runs.all = append(runs.all, run)
		runs.number[run] = len(runs.all)
		return len(runs.all)
	}
	if len(runs.recent) == maxSharedRuns {
		clear(runs.recent)
	}
	runs.recent[run] = true
	return 0
}

func (runs *sharedRuns) numbered(number int) *Run {
	runs.mu.Lock()
	defer runs.mu.Unlock()
	return runs.all[number-1]
}
