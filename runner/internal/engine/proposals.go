package engine

import (
	"encoding/json"
	"sync"

	"github.com/xp/xp/runner/internal/cache"
	"github.com/xp/xp/runner/internal/digest"
	"github.com/xp/xp/runner/internal/results"
)

// proposals records what searches propose, and finds it again: in the cache, or else in the results folder.
// So a trial that failed, and succeeds when it is retried, does not change all those after it, and neither does
// a processor that rounds differently.
type proposals struct {
	cache *cache.Cache
	// replayed has those of the version that is being run again. They hold even where the results now differ.
	replayed results.Proposals
	saved    func() map[digest.Hash]results.Proposal

	mu   sync.Mutex
	made results.Proposals
}

func newProposals(c *cache.Cache, options Options) *proposals {
	p := &proposals{cache: c, made: results.Proposals{}}
	if options.Replay != "" {
		p.replayed = options.Replay.Proposals()
	}
	p.saved = sync.OnceValue(func() map[digest.Hash]results.Proposal { return savedProposals(options.Results) })
	return p
}

func savedProposals(folder string) map[digest.Hash]results.Proposal {
	saved := map[digest.Hash]results.Proposal{}
	for _, version := range results.NewestFirst(folder) {
		for _, list := range version.Proposals() {
			for _, proposal := range list {
				if saved[proposal.Key].Values == nil {
					saved[proposal.Key] = proposal
				}
			}
		}
	}
	return saved
}

// find returns what the search at a place has proposed before for a trial. Its Values are nil if nothing is known.
func (p *proposals) find(place string, trial int, key digest.Hash) results.Proposal {
	if replayed := p.replayed[place]; trial < len(replayed) {
		return replayed[trial]
	}
	var found results.Proposal
	if json.Unmarshal(p.cache.Memo(key), &found) != nil {
		return p.saved()[key]
	}
	return found
}

// isReplay reports whether the proposals are those of a version that is being run again.
func (p *proposals) isReplay() bool { return p.replayed != nil }

func (p *proposals) remember(proposal results.Proposal) {
	if text, err := json.Marshal(proposal); err == nil {
		p.cache.PutMemo(proposal.Key, text)
	}
}

// note lists a search's proposals for the version.
func (p *proposals) note(place string, made []results.Proposal) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.made[place] = made
}

func (p *proposals) save(draft *results.Draft) error {
	if len(p.made) == 0 {
		return nil
	}
	return draft.AddOwn(results.ProposalsFile, results.Written(p.made.Write))
}
