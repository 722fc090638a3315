package engine

import (
	"path/filepath"

	"github.com/xp/xp/runner/internal/cache"
	"github.com/xp/xp/runner/internal/digest"
)

// A recipe's unfinished result is the last that this checkout has computed, if no numbered version has it. A run leaves
// such results in the cache if it is interrupted, or has --only or --watch. What other checkouts have computed, whether
// in a shared cache or in a version that was pulled, says nothing about the code that is here.

// checkoutOf identifies a project's folder, by whichever links it is reached.
func checkoutOf(project string) digest.Hash {
	if resolved, err := filepath.EvalSymlinks(project); err == nil {
		project = resolved
	}
	return digest.Sum([]byte(project))
}

// unfinishedResult returns nil if the recipe has none.
func (f *finder) unfinishedResult(recipe digest.Hash) *cache.Result {
	var last *cache.Result
	for _, result := range f.cache.Results(recipe) {
		if result.Checkout == f.checkout && (last == nil || result.Ended > last.Ended) {
			last = &result
		}
	}
	if last == nil {
		return nil
	}
	for saved := range f.library.Find(recipe) {
		if !saved.Version.IsScratch() && saved.Step.Computation.Ended == last.Ended {
			return nil
		}
	}
	return last
}

// OfferUnfinished offers the unfinished result of the job's own recipe, or returns nil.
func (j *Job) OfferUnfinished() (*Offer, error) {
	f := j.finder()
	result := f.unfinishedResult(j.Computation().Recipe)
	if result == nil || !j.isWhole(result) || f.readSet(result.Reads) == nil {
		return nil, nil
	}
	return j.offer(*result)
}
