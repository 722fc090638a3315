package results

import (
	"encoding/json"
	"io"
	"os"

	"github.com/xp/xp/runner/internal/digest"
)

// ProposalsFile holds what the searches of a version proposed, so that later runs can replay that.
const ProposalsFile = "proposals.json"

// Proposals has the proposals of each search in order, by where in the experiment the search is.
type Proposals map[string][]Proposal

// Proposal is one setting of a search.
type Proposal struct {
	// Key stands for the search's ranges, seed and recipes, and the proposals before this one.
	// It is zero if no result had gone into the proposal, so that there is nothing to preserve.
	Key    digest.Hash `json:"key,omitzero"`
	Values []float64   `json:"values"` // for a choice, the position of the option
	// LastLoss is that of the newest trial that went into it, unless that failed.
	LastLoss *float64 `json:"last_loss,omitempty"`
	// Revision counts the outdated proposals that it has replaced. It is in the next one's Key, so that what followed
	// those is not found again.
	Revision int `json:"revision,omitempty"`
}

// Write writes the ProposalsFile.
func (p Proposals) Write(w io.Writer) error { return newEncoder(w).Encode(p) }

// Proposals returns nil if the version has none that can be read.
func (v Version) Proposals() (proposals Proposals) {
	text, err := os.ReadFile(v.Path(ProposalsFile))
	if err != nil || json.Unmarshal(text, &proposals) != nil {
		return nil
	}
	return proposals
}
