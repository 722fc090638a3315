package slurm

import (
	"context"
	"errors"
	"sync"

	"github.com/xp/xp/runner/internal/digest"
	"github.com/xp/xp/runner/internal/engine"
	"github.com/xp/xp/runner/internal/reads"
	"github.com/xp/xp/runner/internal/store"
)

// login is the executor of the login node, for one look at the cache. It computes nothing: it takes what the cache and
// the tasks' reports have, and collects the rest to be submitted.
//
// A node may have other libraries than the login node. So where a result's reads differ here, or are known to be local
// to the nodes, a small job is sent to check them there.
type login struct {
	folder Folder
	store  *store.Store
	ledger *ledger

	// checked is what the last array found to hold, if that was a check which this process sent. It is nil otherwise.
	checked map[digest.Hash]digest.Hash
	// differedBefore holds the paths that differed here before that check was sent. If a node has found them unchanged
	// since, they are local to the nodes. One that differs only now may have been edited meanwhile.
	differedBefore map[string]bool

	mu         sync.Mutex
	deferred   []deferredStep
	differing  map[string]bool
	wantsCheck bool
	gaveUp     bool // on another key, so steps that share it have to be looked at again
}

func (l *login) Execute(_ context.Context, job *engine.Job) (*engine.Outcome, error) {
	reported := l.ledger.byKey[job.Key]
	wasForced := reported != nil && reported.Forced
	if !job.Forced || wasForced || l.isGivenUp(job.Key) {
		if outcome := l.find(job, reported); outcome != nil {
			return outcome, nil
		}
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	failure := l.ledger.finalFailure(job.StepID, l.store)
	if failure != nil && len(job.Needs) == 0 && !l.wantsCheck {
		l.ledger.givenUp[job.Key] = failure
		l.gaveUp = true
	}
	l.deferred = append(l.deferred, deferredStep{job.StepID, job.Key, job.Needs, job.Resources, job.Grace()})
	return nil, engine.ErrDeferred
}

func (l *login) isGivenUp(key digest.Hash) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.ledger.givenUp[key] != nil
}

func (l *login) find(job *engine.Job, reported *stepReport) *engine.Outcome {
	l.mu.Lock()
	outcome := l.ledger.uncached(job)
	l.mu.Unlock()
	if outcome != nil {
		return outcome
	}
	outcome = job.Lookup()
	confirmed := outcome != nil && reported != nil && reported.Reads == outcome.Reads.Hash
	if outcome != nil && outcome.SharedReads.Given() && !confirmed {
		outcome = nil
		l.requestCheck(nil)
	}
	if set, found := l.checked[job.Key]; outcome == nil && found {
		outcome = job.TrustNode(set, func(change reads.Change) bool { return l.differedBefore[change.Path] })
	}
	if outcome == nil {
		for _, outdated := range job.Outdated {
			l.requestCheck(outdated.Changes)
		}
		return nil
	}
	outcome.Cached = reported == nil || !reported.Computed
	return outcome
}

// requestCheck asks for a check on a node, unless the last one has covered these changes.
func (l *login) requestCheck(changes []reads.Change) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.wantsCheck = l.wantsCheck || l.checked == nil
	for _, change := range changes {
		l.differing[change.Path] = true
		l.wantsCheck = l.wantsCheck || !l.differedBefore[change.Path]
	}
}

func (l *login) Answer(q engine.Question) (string, error) {
	answer, err := l.folder.answer(q, false)
	if errors.Is(err, engine.ErrDeferred) && l.ledger.isEmpty() {
		l.requestCheck(nil) // asking a node first saves submitting what is cached
	}
	return answer, err
}
