package engine

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"

	"github.com/xp/xp/runner/internal/digest"
	"github.com/xp/xp/runner/internal/results"
)

// This file keeps a warm cache from undoing what arrives in the results folder. If a co-author has forced a command,
// their version has a later result than the cache does, for the same recipe and reads.
//
// To ask the versions about every result would slow every run. So each new version is gone through once, and the cached
// results that it has later ones for are marked. Only for those does a lookup ask the versions first.

// latestSeen is the latest version that a series had when it was last looked at.
type latestSeen struct {
	Number   int
	Modified int64 // of its manifest, since another branch may have another version of that number
}

// markRivalled goes through the versions that have arrived since the cache last looked at the results folder.
func (f *finder) markRivalled(folder string) {
	key := digest.Sum([]byte("the versions in " + folder))
	var before map[string]latestSeen
	_ = json.Unmarshal(f.cache.Memo(key), &before) // without a memo, none has been seen
	now := map[string]latestSeen{}
	for _, name := range results.Names(folder) {
		now[name] = f.markRivalledIn(results.Series(filepath.Join(folder, name)), before[name])
	}
	if !maps.Equal(before, now) {
		text, _ := json.Marshal(now)
		f.cache.PutMemo(key, text)
	}
}

// markRivalledIn is markRivalled for one series.
func (f *finder) markRivalledIn(series results.Series, before latestSeen) (now latestSeen) {
	numbers := series.Numbers()
	if len(numbers) == 0 {
		return latestSeen{}
	}
	last := len(numbers) - 1
	latest := series.Version(numbers[last])
	now = latestSeen{numbers[last], modifiedAt(latest.Path(results.ManifestFile))}
	if now == before {
		return now
	}
	for _, number := range numbers[:last] {
		if number > before.Number {
			f.markRivalledBy(series.Version(number))
		}
	}
	f.markRivalledBy(latest)
	return now
}

func (f *finder) markRivalledBy(version results.Version) {
	if !version.CanSupply() || f.cache.HasNoResults() { // as in a new clone, which may have hundreds of versions
		return
	}
	m, err := version.Manifest()
	if err != nil {
		return
	}
	for computation := range m.Computations() {
		if computation.Ended > 0 && computation.Accepted == nil {
			f.cache.MarkRivalled(computation.Recipe, computation.Ended)
		}
	}
}

// modifiedAt returns 0 for a file that is missing.
func modifiedAt(path string) int64 {
	info, err := os.Stat(path)
	if err != nil {
		return 0
	}
	return info.ModTime().UnixNano()
}
