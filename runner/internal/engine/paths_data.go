package engine

import (
	"cmp"
	"slices"
	"sync"
	"time"

	"github.com/xp/xp/runner/internal/cache"
	"github.com/xp/xp/runner/internal/plan"
)

// dataWatch tells whether data stayed as it was hashed while a stage read it.
//
// Looking at a folder of many files takes far longer than a quick stage does. So one look serves all the stages that
// ended before it began, and looks are spaced out.
type dataWatch struct {
	mu     sync.Mutex
	looked time.Time     // when the last look began
	took   time.Duration // and how long it took
	seen   *cache.Contents

	changed  bool      // the content is not what was hashed
	relisted bool      // the folder has gained or lost an entry
	touched  time.Time // the last time that a file was written or replaced, as far as is known
}

// clockSlack allows for the coarsest clocks of file systems.
const clockSlack = 3 * time.Second

// checkData is called after a stage that started at that time has ended. The error says that data has changed.
// doubt, if not empty, says that it may have: a file was written and now has its old content, or the folder has
// a new one, which may well be the stage's own.
func (p *paths) checkData(stage string, path *plan.Path, started, ended time.Time) (doubt string, err error) {
	state := p.hash(stage, path)
	if path.Keep || state.err != nil {
		return "", nil
	}
	w := &state.watch
	w.mu.Lock()
	defer w.mu.Unlock()
	if !w.looked.After(ended) {
		const spacing = 4 // so that looking takes a quarter of the time
		const longestPause = 2 * time.Second
		nextLook := w.looked.Add(spacing * w.took)
		time.Sleep(min(time.Until(nextLook), longestPause))
		p.look(state)
	}
	switch {
	case w.changed:
		return "", errChanged(path.Written)
	case w.relisted || w.touched.After(started.Add(-clockSlack)):
		return path.Written + " changed during the run", nil
	}
	return "", nil
}

func (p *paths) look(state *pathState) {
	w := &state.watch
	w.looked = time.Now()
	before := cmp.Or(w.seen, state.contents)
	now, err := p.cache.HashFiles(filesOf(state.Path.Path), before)
	w.changed = err != nil || !slices.Equal(now.Hashes, state.contents.Hashes)
	if err == nil {
		w.seen = now
	}
	if err == nil && now.Stamp != before.Stamp {
		w.touched = cmp.Or(now.Changed, w.looked)
	}
	w.relisted = !p.plan.SameFiles(state.Path)
	w.took = time.Since(w.looked)
}
