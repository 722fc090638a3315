package engine

import (
	"encoding/json"
	"time"

	"github.com/xp/xp/runner/internal/cache"
	"github.com/xp/xp/runner/internal/digest"
	"github.com/xp/xp/runner/internal/results"
)

// This file keeps a warm cache from undoing what arrives in the results folder. A co-author may have forced a command,
// and then their version has a newer result than the cache does, for the same recipe and reads.
//
// Asking the versions first would slow every run. So the cache remembers the latest version that it knows of. When
// another one turns up, each result that was cached before then is looked for in the versions first, once.

// knownVersion is the cache's memo about a series.
type knownVersion struct {
	Latest digest.Hash // stands for the latest version that was written with this cache, or has been met since
	Met    int64       // when a version from elsewhere last turned up, as in cache.Result.Stored
}

// meetLatest returns the memo about the series, after adding a latest version that is new to the cache.
func (f *finder) meetLatest() knownVersion {
	known := f.recall()
	if latest := identityOf(f.series.Latest()); latest != known.Latest {
		known = knownVersion{Latest: latest, Met: time.Now().UnixNano()}
		f.remember(known)
	}
	return known
}

// AddOwnVersion calls add, which makes this run's version the latest. That holds nothing newer than the cache does.
func (e *Engine) AddOwnVersion(add func() (results.Version, error)) (results.Version, error) {
	known := e.finder.meetLatest() // one may have arrived during the run
	version, err := add()
	if err == nil {
		known.Latest = identityOf(e.finder.series.Latest())
		e.finder.remember(known)
	}
	return version, err
}

// mayBeReplaced reports whether a version from elsewhere may hold a newer result than a cached one.
func (j *Job) mayBeReplaced(cached *cache.Result) bool {
	return !j.Forced && !j.SeenBefore && cached.Stored < j.metAt
}

// metAt returns when a version from elsewhere last turned up. It is asked before any command runs, so that this run's
// results count as newer. A cluster's node takes the word of the login node.
func (f *finder) metAt() int64 {
	if f.onNode {
		return 0
	}
	return f.known().Met
}

func (f *finder) seriesKey() digest.Hash { return digest.Sum([]byte("latest of " + f.series)) }

func (f *finder) recall() (known knownVersion) {
	_ = json.Unmarshal(f.cache.Memo(f.seriesKey()), &known) // without a memo, no version is known
	return known
}

func (f *finder) remember(known knownVersion) {
	text, _ := json.Marshal(known)
	f.cache.PutMemo(f.seriesKey(), text)
}

// identityOf returns the zero hash where there is no version to read.
func identityOf(version results.Version) digest.Hash {
	header, err := version.Header()
	if version == "" || err != nil {
		return digest.Hash{}
	}
	return digest.Sum([]byte(version.Name() + header.Digest.String()))
}
