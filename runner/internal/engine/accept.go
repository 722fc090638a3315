package engine

import (
	"fmt"
	"slices"

	"github.com/xp/xp/runner/internal/cache"
	"github.com/xp/xp/runner/internal/digest"
	"github.com/xp/xp/runner/internal/reads"
	"github.com/xp/xp/runner/internal/results"
)

// Offer is how an earlier result would serve for a job, if the user accepted it.
type Offer struct {
	Outcome   *Outcome
	ReadsThen digest.Hash    // of the set that it was recorded with
	ReadsNow  []byte         // the same reads, as they are here and now
	Changes   []reads.Change // between the two
}

// OfferSaved returns how a version's step would serve for the job.
func (j *Job) OfferSaved(saved results.Saved) (*Offer, error) {
	f := j.finder()
	hash := saved.Step.Computation.Reads.Set
	ref := f.importReads(saved.Version.Path(results.ReadsFile(hash)), hash)
	if !ref.Given() || f.readSet(ref) == nil {
		return nil, fmt.Errorf("%s has lost %s", saved.Version.Name(), results.ReadsFile(hash))
	}
	result := cache.Result{Reads: ref}
	if err := j.importOutputs(saved, &result); err != nil {
		return nil, err
	}
	return j.offer(result)
}

// OfferCached returns how the newest cached result of the job's own recipe would serve, or nil if there is none.
// A run that was interrupted has left its finished steps there, and in no version.
func (j *Job) OfferCached() (*Offer, error) {
	for _, result := range j.wholeResults() {
		if result.Reads.Given() && j.finder().readSet(result.Reads) != nil {
			return j.offer(result)
		}
	}
	return nil, nil
}

// wholeResults returns the recipe's cached results that have all the job's outputs, whether or not their reads hold.
func (j *Job) wholeResults() []cache.Result {
	f := j.finder()
	return slices.DeleteFunc(f.cache.Results(j.Computation().Recipe), func(result cache.Result) bool {
		return j.Damaged || !j.hasOutputs(&result) || !f.hasBlobs(&result)
	})
}

func (j *Job) offer(result cache.Result) (*Offer, error) {
	f := j.finder()
	then := f.readSet(result.Reads)
	offer := &Offer{
		ReadsThen: result.Reads.Hash,
		ReadsNow:  f.checker.Now(then, j.launcher()).Encode(),
		Changes:   j.changesOf(then),
	}
	now, err := f.cache.Store.PutBytes(offer.ReadsNow)
	if err != nil {
		return nil, err
	}
	offer.Outcome = &Outcome{Result: result.WithReads(now), Cached: true}
	return offer, nil
}

// supplyAccepted returns the result that the user has accepted, if its reads are as they were then, or else nil.
func (j *Job) supplyAccepted(acceptance *results.Acceptance) *Outcome {
	f := j.finder()
	result := cache.Result{Reads: f.importReads(acceptance.ReadsPath(), acceptance.Reads)}
	if !result.Reads.Given() || !j.readsHold(&result) {
		return nil
	}
	if !acceptance.CachedWith.IsZero() {
		for _, cached := range j.wholeResults() {
			if cached.Reads.Hash == acceptance.CachedWith {
				return &Outcome{Result: cached.WithReads(result.Reads), Cached: true, Accepted: &acceptance.Accepted}
			}
		}
		return nil
	}
	for saved := range f.library.Find(acceptance.Original) {
		if saved.Version == acceptance.Source() && j.importOutputs(saved, &result) == nil {
			return &Outcome{Result: result, Cached: true, Accepted: &acceptance.Accepted}
		}
	}
	return nil
}
