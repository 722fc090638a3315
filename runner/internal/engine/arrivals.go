package engine

import (
	"encoding/json"
	"maps"
	"os"

	"github.com/xp/xp/runner/internal/digest"
	"github.com/xp/xp/runner/internal/results"
)

// This file keeps a warm cache from undoing what arrives in the results folder. If a co-author has forced a command,
// their version has a later result than the cache does, for the same recipe and reads.
//
// To ask the versions about every result would slow every run. So each new version is gone through once, and the cached
// results that it has later ones for are marked. Only for those does a lookup ask the versions first.

// seenVersions lists, by name, the versions of a results folder that have nothing new for the cache. Each has the time
// at which its manifest was modified, since another branch may have another version of that name.
type seenVersions map[string]int64

func (seen seenVersions) add(version results.Version) {
	if info, err := os.Stat(version.Path(results.ManifestFile)); err == nil {
		seen[version.Name()] = info.ModTime().UnixNano()
	}
}

// markRivalled goes through the versions that have arrived since the cache last looked at the results folder.
func (f *finder) markRivalled(folder string) {
	before := f.seenIn(folder)
	now := seenVersions{}
	for _, version := range results.NewestFirst(folder) {
		if !version.CanSupply() {
			continue
		}
		now.add(version)
		if name := version.Name(); now[name] != before[name] {
			f.markRivalledBy(version)
		}
	}
	if !maps.Equal(before, now) {
		f.putSeen(folder, now)
	}
}

func (f *finder) markRivalledBy(version results.Version) {
	if f.cache.HasNoResults() { // as in a new clone, which may have hundreds of versions
		return
	}
	// A version that cannot be read supplies nothing, and so is no rival.
	_ = version.EachComputation(func(computation *results.Computation) {
		if computation.Ended > 0 && computation.Accepted == nil {
			f.cache.MarkRivalled(computation.Recipe, computation.Ended)
		}
	})
}

// NoteWritten spares the next run from going through a version that this run has written, from the cache's own results.
func (e *Engine) NoteWritten(version results.Version) {
	if !version.CanSupply() {
		return
	}
	seen := e.finder.seenIn(e.options.Results)
	seen.add(version)
	e.finder.putSeen(e.options.Results, seen)
}

func (f *finder) seenIn(folder string) seenVersions {
	seen := seenVersions{}
	_ = json.Unmarshal(f.cache.Memo(seenKey(folder)), &seen) // without a memo, none has been seen
	return seen
}

// putSeen may undo what another process has just added. That version is then only gone through again.
func (f *finder) putSeen(folder string, seen seenVersions) {
	text, _ := json.Marshal(seen)
	f.cache.PutMemo(seenKey(folder), text)
}

func seenKey(folder string) digest.Hash { return digest.Sum([]byte("the versions seen in " + folder)) }
