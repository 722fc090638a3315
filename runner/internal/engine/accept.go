package engine

import (
	"fmt"
	"slices"

	"github.com/xp/xp/runner/internal/cache"
	"github.com/xp/xp/runner/internal/reads"
	"github.com/xp/xp/runner/internal/results"
)

// Offer is an earlier result that `xp accept` could let a job reuse, with the reads that have changed since.
// Making one puts its values in the cache's store, but not under any recipe.
type Offer struct {
	Outcome      *Outcome
	OldReads     *reads.Set     // what it read when it was computed
	NewReadsText []byte         // those reads as they are here and now, with what their changes have brought in
	Changes      []reads.Change // between the two
}

// OfferSaved offers the result of a version's step.
func (j *Job) OfferSaved(saved results.Saved) (*Offer, error) {
	f := j.finder()
	hash := saved.Step.Computation.Reads.Set
	ref := f.importReadsFrom(saved.Version, hash)
	if !ref.Given() || f.readSet(ref) == nil {
		return nil, fmt.Errorf("%s has lost %s", saved.Version.Name(), results.ReadsFile(hash))
	}
	result := cache.Result{Reads: ref}
	if err := j.importOutputs(saved, &result); err != nil {
		return nil, err
	}
	return j.offer(result)
}

// isWhole reports whether the cache has all of the job's outputs for a result, whether or not its reads hold.
func (j *Job) isWhole(result *cache.Result) bool {
	return !j.Damaged && j.hasOutputs(result) && j.finder().hasBlobs(result)
}

func (j *Job) offer(result cache.Result) (*Offer, error) {
	f := j.finder()
	then := f.readSet(result.Reads)
	offer := &Offer{
		OldReads:     then,
		NewReadsText: f.checker().AcceptedSet(then, j.launcher()).Encode(),
		Changes:      j.changesOf(then),
	}
	now, err := f.cache.Store.PutBytes(offer.NewReadsText)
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
	if !result.Reads.Given() {
		return nil
	}
	own := len(j.Outdated) // where readsHold puts this result's changes, if it finds any
	if !j.readsHold(&result) {
		// The user is shown the first outdated result. If that came before the acceptance, its changes are known.
		// The newest acceptance is tried last, so what has changed since then comes first.
		if 0 < own && own < len(j.Outdated) && acceptance.Created.UnixMilli() >= j.Outdated[0].Ended {
			j.Outdated[0].leadWith(j.Outdated[own].Changes)
		}
		return nil
	}
	if acceptance.Version == "" {
		for _, cached := range f.cache.Results(j.Computation().Recipe) {
			if cached.Ended == acceptance.Ended && j.isWhole(&cached) {
				return &Outcome{Result: cached.WithReads(result.Reads), Cached: true, Accepted: &acceptance.Accepted}
			}
		}
		return nil
	}
	for _, saved := range acceptance.Originals(f.library) {
		if j.importOutputs(saved, &result) == nil {
			return &Outcome{Result: result, Cached: true, Accepted: &acceptance.Accepted}
		}
	}
	return nil
}

// stillStands is false for a result that a version had by an acceptance which has been taken back.
func (j *Job) stillStands(computation *results.Computation) bool {
	if computation.Accepted == nil {
		return true
	}
	return slices.ContainsFunc(j.acceptances(), func(acceptance *results.Acceptance) bool {
		return acceptance.IsFor(computation)
	})
}

// acceptances returns those that may serve the job, the oldest first.
func (j *Job) acceptances() []*results.Acceptance {
	return j.finder().library.Acceptances(j.step.engine().plan.Spec.Name, j.Computation().Recipe)
}

// checkAcceptances is for a job that has no result. If one that the user has accepted cannot be read, the run must
// stop, or else a day's work might be done again.
func (j *Job) checkAcceptances() error {
	if !j.Ready || !j.IsCommand() || j.Forced {
		return nil
	}
	return j.finder().library.CheckAcceptances(j.step.engine().plan.Spec.Name, j.Computation().Recipe)
}

// withdrawAcceptances is for a job that the user has forced. Otherwise an accepted result would come back at the next
// change to something that only the new result has read.
func (j *Job) withdrawAcceptances() error {
	if !j.IsCommand() || j.finder().onNode { // the login node does it
		return nil
	}
	for _, acceptance := range j.acceptances() {
		if err := acceptance.Withdraw(); err != nil {
			return fmt.Errorf("its acceptance cannot be taken back: %w", err)
		}
	}
	return nil
}

// leadWith names first what has changed since the result was accepted, which the user does not know yet.
func (o *Outdated) leadWith(news []reads.Change) {
	paths := map[string]bool{}
	for _, change := range news {
		paths[change.Path] = true
	}
	isNews := func(change reads.Change) bool { return paths[change.Path] }
	o.Changes = slices.Concat(news, slices.DeleteFunc(slices.Clone(o.Changes), isNews))
}
