package runner

import (
	"sync"
	"time"

	"github.com/xp/xp/runner/internal/cache"
	"github.com/xp/xp/runner/internal/digest"
	"github.com/xp/xp/runner/internal/engine"
	"github.com/xp/xp/runner/internal/results"
)

// repeatFinder finds out whether a run merely repeats the latest version or, for a scratch run, the scratch one.
// Only an intact version counts. Checking that means reading its files, so it can go side by side with the run.
type repeatFinder struct {
	series  results.Series
	scratch bool
	cache   *cache.Cache

	beginning    sync.Once
	checking     sync.WaitGroup
	checked      []checkedVersion // the latest first
	trustedUntil time.Time
}

// trustedFor is how long a check is trusted, plus the time that it took. A run that goes on for longer, as a training
// does, checks again at its end.
const trustedFor = 100 * time.Millisecond

// checkedVersion is a version with its digest, which is zero unless it is intact.
type checkedVersion struct {
	version results.Version
	digest  digest.Hash
}

func (x *Experiment) newRepeatFinder(e *engine.Engine, c *cache.Cache) *repeatFinder {
	r := &repeatFinder{series: x.series, scratch: x.options.Scratch, cache: c}
	e.AtLastPoint(r.begin) // what follows the last point keeps only one thread busy
	return r
}

// begin starts to check the versions in the background, unless that has been done.
func (r *repeatFinder) begin() {
	r.beginning.Do(func() { r.checking.Go(r.check) })
}

// wait returns once nothing is being checked.
func (r *repeatFinder) wait() { r.checking.Wait() }

func (r *repeatFinder) check() {
	start := time.Now()
	r.checked = []checkedVersion{{version: r.series.Latest()}}
	if r.scratch {
		r.checked = append(r.checked, checkedVersion{version: r.series.Scratch()})
	}
	for i := range r.checked {
		r.checked[i].digest, _ = r.checked[i].version.Intact(r.hashFiles)
	}
	r.trustedUntil = time.Now().Add(trustedFor + time.Since(start))
}

func (r *repeatFinder) hashFiles(paths []string) ([]digest.Hash, error) {
	contents, err := r.cache.HashFiles(paths, nil)
	if err != nil {
		return nil, err
	}
	return contents.Hashes, nil
}

// latest returns the version that was the latest when it was checked.
func (r *repeatFinder) latest() checkedVersion {
	r.begin()
	r.wait()
	return r.checked[0]
}

// find returns the version whose results have that digest, or "".
func (r *repeatFinder) find(sum digest.Hash) results.Version {
	isSuperseded := r.latest().version != r.series.Latest() // another process has added one meanwhile
	seemsRepeated := r.withDigest(sum) != ""
	isStale := time.Now().After(r.trustedUntil)
	if isSuperseded || (seemsRepeated && isStale) {
		r.check()
	}
	found := r.withDigest(sum)
	if found != "" {
		r.series.NoteLatest() // a process may have been killed just before it did this
	}
	return found
}

func (r *repeatFinder) withDigest(sum digest.Hash) results.Version {
	for _, each := range r.checked {
		if each.digest == sum {
			return each.version
		}
	}
	return ""
}
