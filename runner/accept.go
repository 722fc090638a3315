package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/xp/xp/runner/internal/cache"
	"github.com/xp/xp/runner/internal/compare"
	"github.com/xp/xp/runner/internal/digest"
	"github.com/xp/xp/runner/internal/machine"
	"github.com/xp/xp/runner/internal/results"
)

// Acceptance is what Accept did with each command that would have had to run.
type Acceptance struct {
	From     string           `json:"from"`
	Accepted []*AcceptedStage `json:"accepted"`
	Refused  []*AcceptedStage `json:"refused"`
	// Blocked means that some stage could not be looked at, since one before it has to run.
	Blocked bool `json:"blocked"`
}

// AcceptedStage is a stage whose results were accepted, or refused, at some points.
type AcceptedStage struct {
	Stage       string   `json:"stage"`
	Count       int      `json:"count"`       // of distinct results
	Differences []string `json:"differences"` // from the version; for a refusal, those that forbid it
}

// AcceptFrom names the one place that Accept takes results from. Set at most one field.
type AcceptFrom struct {
	Version Version // one of the experiment's
	// Unfinished means the results that this checkout computed last, where no numbered version has them.
	// Only their reads may have changed.
	Unfinished bool
}

// unfinishedRun stands in place of a version, for the results that only the cache has.
const unfinishedRun = "an unfinished run"

// Accept takes a version's results of commands as valid for the spec as it now stands, although their code or what
// they read has changed. With stage names, it takes only theirs. It runs no command, and records its work in the
// results folder.
//
// With the zero [AcceptFrom], results come from the latest version, or from an unfinished run if there is no version.
// If a stage has run in this checkout and no version has followed, Accept records nothing and asks which is meant.
func (x *Experiment) Accept(ctx context.Context, from AcceptFrom, stageNames []string) (*Acceptance, error) {
	if err := x.checkStages(stageNames, "accept"); err != nil {
		return nil, &SpecError{Err: err}
	}
	a := &acceptor{
		series:    x.series,
		version:   cmp.Or(results.Version(from.Version.Folder), x.series.Latest()),
		isNamed:   from.Version != Version{},
		stages:    stageNames,
		report:    Acceptance{Accepted: []*AcceptedStage{}, Refused: []*AcceptedStage{}},
		counted:   map[digest.Hash]bool{},
		readsText: map[digest.Hash][]byte{},
	}
	a.unfinished = from.Unfinished || a.version == ""
	options := x.engineOptions(a)
	a.report.From = unfinishedRun
	if !a.unfinished {
		a.report.From = a.version.Name()
		options.Replay = a.version // or a search would wait at its first trial that has no result to accept
	}
	if a.version != "" {
		m, err := x.manifestToAccept(a.version)
		if err != nil {
			return nil, err
		}
		header := results.Header{Encoding: results.Encoding, PointCount: x.plan.Count(), Swept: x.plan.Swept}
		a.matcher = compare.NewMatcher(m, header)
	}
	c, err := cache.Open(x.options.Cache)
	if err != nil {
		return nil, err
	}
	defer c.Close()
	e, err := x.engine(c, options)
	if err != nil {
		return nil, err
	}
	a.paths = e.Paths()
	planned, err := e.Run(ctx)
	if err != nil {
		return nil, err
	}
	if err := a.checkDoubts(e.RanSinceVersion()); err != nil {
		return nil, err
	}
	if err := a.record(); err != nil {
		return nil, err
	}
	a.report.Blocked = waitsBehindOthers(planned)
	return &a.report, nil
}

// waitsBehindOthers reports whether a stage of a dry run needs one that has yet to run.
func waitsBehindOthers(planned *results.Manifest) bool {
	for point := range planned.AllPoints() {
		if slices.ContainsFunc(point.Steps, func(step results.Step) bool { return step.State == results.Blocked }) {
			return true
		}
	}
	return false
}

func (x *Experiment) manifestToAccept(version results.Version) (*results.Manifest, error) {
	if !machine.SameFile(string(version.Series()), string(x.series)) {
		return nil, &SpecError{Err: fmt.Errorf("%s is not a version of %s", version.Name(), x.Name())}
	}
	if version.IsScratch() {
		err := errors.New("the scratch version is written over, so nothing can be accepted from it")
		return nil, &SpecError{Err: err}
	}
	m, err := version.Manifest()
	if err == nil && !version.ManifestIntact() {
		return nil, fmt.Errorf("the manifest of %s was changed, so nothing can be accepted from it", version.Name())
	}
	return m, err
}
