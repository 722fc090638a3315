package slurm

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/xp/xp/runner/internal/cache"
	"github.com/xp/xp/runner/internal/digest"
	"github.com/xp/xp/runner/internal/engine"
	"github.com/xp/xp/stages"
)

// ledger is what the arrays that have ended did with each item. The login node and the tasks read it alike.
type ledger struct {
	records  map[string]*record
	computed map[digest.Hash]bool
}

// record is one item's history.
type record struct {
	results []engine.Result // of the last time that it was finished
	forced  []string        // that time
	lost    int             // times that its task ended while it was in hand
	sent    int
	retries int

	log, task string // of the last task that had it
	failure   func() error
}

// readLedger reads the arrays that have ended. states, which may be nil, adds how to their messages.
func (f Folder) readLedger(c *cache.Cache, arrays []array, states map[string]taskState) *ledger {
	l := &ledger{map[string]*record{}, map[digest.Hash]bool{}}
	for number, a := range arrays {
		for task, items := range a.Tasks {
			reported := map[string][]engine.Result{}
			for _, r := range f.reports(number, task) {
				if reported[r.Item] = r.Results; r.Doubted {
					delete(reported, r.Item)
				}
			}
			if !a.Probe || len(reported) > 0 {
				_, err := os.Stat(f.path("%d-%d.reports", number, task))
				l.addTask(f.path("%d-%d.log", number, task), err == nil, fmt.Sprint(a.Job, "_", task), items, reported, a)
			}
		}
	}
	for _, r := range l.records {
		r.failure = sync.OnceValue(func() error { return r.giveUp(c, states[r.task].state) })
	}
	return l
}

// addTask holds a task's end against the item that it was working on, or against all of them if it never began on one.
func (l *ledger) addTask(log string, began bool, task string, items []*item, reported map[string][]engine.Result, a array) {
	blamed := false
	for _, i := range items {
		r := l.records[i.id()]
		if r == nil {
			r = new(record)
			l.records[i.id()] = r
		}
		results, finished := reported[i.id()]
		if !finished && blamed && began {
			continue
		}
		if r.sent, r.retries, r.log, r.task = r.sent+1, a.Retries, log, task; !finished {
			r.lost, blamed = r.lost+1, true
			continue
		}
		r.results, r.forced = results, a.Force
		for _, result := range results {
			l.computed[result.Key] = l.computed[result.Key] || result.Computed
		}
	}
}

func (r *record) result(stage string) (engine.Result, bool) {
	if r != nil {
		if i := slices.IndexFunc(r.results, func(result engine.Result) bool { return result.Stage == stage }); i >= 0 {
			return r.results[i], true
		}
	}
	return engine.Result{}, false
}

// hold is an engine.Options.Hold for a step that the cache lacks and that another process computes.
func (l *ledger) hold(owner *item, stage string) error {
	r := l.records[owner.id()]
	// Where points share work under different names, the owner's name for it is not this one.
	for _, name := range append([]string{stage}, owner.Stages...) {
		if result, known := r.result(name); known && result.Failed != nil && (name == stage || !slices.Contains(owner.Stages, stage)) {
			return result.Failed
		}
	}
	// An item is also sent again each time that one before it was lost, which has its own bound.
	if r != nil && (r.lost > r.retries || r.sent > (r.retries+1)*(owner.Phase+2)) {
		return r.failure()
	}
	return engine.ErrPending
}

// forced reports whether a task has got through a stage under --force.
func (l *ledger) forced(owner *item, stage string) bool {
	r := l.records[owner.id()]
	result, known := r.result(stage)
	return r != nil && slices.Contains(r.forced, stage) && (known && !result.Waits || !known && !slices.Contains(owner.Stages, stage))
}

// giveUp describes an item that has had all its tries, with its last task's log.
func (r *record) giveUp(c *cache.Cache, state string) error {
	failed := &engine.Failed{Message: fmt.Sprintf("its Slurm task ended before it did, %d times; the last was %s (%s)", r.lost, r.task, cmp.Or(state, "no longer listed"))}
	if r.lost <= r.retries {
		failed.Message = fmt.Sprintf("its Slurm task ran %d times, but its result is not in the cache as this machine sees it; the last was %s", r.sent, r.task)
	}
	text, err := os.ReadFile(r.log)
	if err != nil {
		failed.Message += ", which never began"
		return failed
	}
	const shown = 10
	lines := strings.Split(strings.TrimSpace(string(text)), "\n")
	failed.Message += ", whose log ends:\n    " + strings.Join(lines[max(0, len(lines)-shown):], "\n    ")
	if log, err := stages.FileAt(r.log); err == nil {
		if stored, err := c.Store("", log); err == nil {
			failed.Entry.Log = &stored
		}
	}
	return failed
}
