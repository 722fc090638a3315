package results

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/xp/xp/runner/internal/atomicfile"
	"github.com/xp/xp/runner/internal/digest"
)

// acceptedFolder, in a series, has a file for each Acceptance, and the sets of reads that they name.
const acceptedFolder = "accepted"

// Acceptance is a user's word that a result serves for another recipe, or for other reads.
// It belongs to the results folder, and never to the cache, which others may share.
type Acceptance struct {
	Created time.Time `json:"created"`
	// Recipe and Reads are what it serves for.
	Recipe digest.Hash `json:"recipe"`
	Reads  digest.Hash `json:"reads"`
	// Original and Ended identify the result: its own recipe, and when it was computed.
	Original digest.Hash `json:"original"`
	Ended    int64       `json:"ended"`
	// Version is the folder in the same series that the result was accepted from, or empty if that was the cache.
	Version string `json:"version"`
	Accepted

	series Series
	file   string // its name in the acceptedFolder
}

func (a *Acceptance) path() string { return filepath.Join(a.series.path(acceptedFolder), a.file) }

// IsFor reports whether a version got a computation's result through this acceptance. Their recipes must be equal.
func (a *Acceptance) IsFor(computation *Computation) bool {
	return computation.Reads.Set == a.Reads && computation.Ended == a.Ended
}

// Originals returns the steps that have the accepted result, that of its source first.
func (a *Acceptance) Originals(library *Library) (originals []Saved) {
	if a.Version == "" {
		return nil
	}
	source := Version(a.series.path(filepath.Base(a.Version)))
	for saved := range library.Find(a.Original) {
		if saved.Version.Series() != a.series || saved.Step.Computation.Ended != a.Ended {
			continue
		}
		// The source may have been given another number. Only a result with a time can be known again then.
		if saved.Version == source {
			originals = slices.Insert(originals, 0, saved)
		} else if a.Ended != 0 {
			originals = append(originals, saved)
		}
	}
	return originals
}

// ReadsPath returns the file that holds the set of reads.
func (a *Acceptance) ReadsPath() string {
	return Version(a.series.path(acceptedFolder)).Path(ReadsFile(a.Reads))
}

// Accept records an acceptance, whose Reads it fills in from the encoded set.
func (s Series) Accept(a *Acceptance, reads []byte) error {
	a.series = s
	a.Reads = digest.Sum(reads)
	text, err := json.MarshalIndent(a, "", "  ")
	if err != nil {
		return err
	}
	a.file = filePrefix(a.Recipe) + "-" + a.Reads.String()[:8] + "-" + a.Original.String()[:8] + markExtension
	durably := atomicfile.Options{Durable: true}
	return errors.Join(
		atomicfile.WriteBytes(a.ReadsPath(), reads, durably),
		atomicfile.WriteBytes(a.path(), append(text, '\n'), durably),
	)
}

// Withdraw takes the acceptance back. Its set of reads stays, since others may have the same.
func (a *Acceptance) Withdraw() error {
	if err := os.Remove(a.path()); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// prefixDigits is how much of its recipe an acceptance's file has at the start of its name.
const prefixDigits = 16

func filePrefix(recipe digest.Hash) string { return recipe.String()[:prefixDigits] }

// unreadableAcceptance is a file that should be an acceptance, or a folder of them, that cannot be read.
type unreadableAcceptance struct {
	series Series
	prefix string // the filePrefix of its recipe; empty if its name does not tell
	err    error
}

func (s Series) readAcceptances() (all []*Acceptance, unreadable []unreadableAcceptance) {
	marks, err := readMarks[Acceptance](s.path(acceptedFolder))
	if err != nil {
		return nil, []unreadableAcceptance{{series: s, err: err}}
	}
	for _, found := range marks {
		if found.err == nil {
			found.value.series = s
			found.value.file = found.file
			all = append(all, &found.value)
			continue
		}
		broken := unreadableAcceptance{series: s, err: found.err}
		if strings.Index(found.file, "-") == prefixDigits {
			broken.prefix = found.file[:prefixDigits]
		}
		unreadable = append(unreadable, broken)
	}
	return all, unreadable
}

// AloneHoldsAccepted reports whether the version has an accepted result that no other has, apart from those that are
// going with it. Any spec may have accepted it, so it is an error if any acceptance cannot be read.
func (v Version) AloneHoldsAccepted(going []Version) (bool, error) {
	library := NewLibrary(filepath.Dir(string(v.Series())))
	all, err := library.allAcceptances()
	stays := func(other Version) bool { return !other.IsScratch() && !slices.Contains(going, other) }
	return slices.ContainsFunc(all, func(a *Acceptance) bool {
		holders := a.holders(library)
		return slices.Contains(holders, v) && !slices.ContainsFunc(holders, stays)
	}), err
}

// holders returns the versions that can supply the accepted result: its source, and those that have saved it since.
func (a *Acceptance) holders(library *Library) (versions []Version) {
	// Only the first is known to have saved all the outputs that were accepted.
	if originals := a.Originals(library); len(originals) > 0 {
		versions = append(versions, originals[0].Version)
	}
	for saved := range library.Find(a.Recipe) {
		if a.IsFor(saved.Step.Computation) {
			versions = append(versions, saved.Version)
		}
	}
	return versions
}
