package engine

import (
	"encoding/json"
	"slices"
	"sync"

	"github.com/xp/xp/runner/internal/cache"
	"github.com/xp/xp/runner/internal/digest"
)

// ranStages is a list, kept in the cache, of the commands that one checkout has run for one spec since it last ended
// a run with a numbered version. Those runs may have tried other code than that version had, so `xp accept` asks about
// them. The list has stages' names and not recipes, since an edit to a command's files gives it another recipe.
type ranStages struct {
	cache *cache.Cache
	key   digest.Hash

	adding sync.Mutex
}

func newRanStages(c *cache.Cache, checkout digest.Hash, specName string) *ranStages {
	key := digest.SumFacts(func(facts *digest.Key) {
		facts.AddHash("commands that ran in", checkout)
		facts.Add(specName)
	})
	return &ranStages{cache: c, key: key}
}

func (r *ranStages) read() (stageNames []string) {
	_ = json.Unmarshal(r.cache.Memo(r.key), &stageNames) // without a memo, there are none
	return stageNames
}

func (r *ranStages) write(stageNames []string) {
	text, _ := json.Marshal(stageNames)
	r.cache.PutMemo(r.key, text)
}

// add reads the list afresh each time, since another process may have written it meanwhile.
func (r *ranStages) add(stage string) {
	r.adding.Lock()
	defer r.adding.Unlock()
	if stageNames := r.read(); !slices.Contains(stageNames, stage) {
		r.write(append(stageNames, stage))
	}
}

// RanSinceVersion names the commands that have run in this checkout since NoteVersion was last called for the spec.
func (e *Engine) RanSinceVersion() []string { return e.ran.read() }

// NoteVersion says that a numbered version holds the results of this run.
func (e *Engine) NoteVersion() {
	if len(e.ran.read()) > 0 { // so that a run in which nothing has changed writes nothing
		e.ran.write(nil)
	}
}
