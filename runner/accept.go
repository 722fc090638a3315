package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"reflect"
	"slices"
	"sync"
	"time"

	"github.com/xp/xp/runner/internal/cache"
	"github.com/xp/xp/runner/internal/compare"
	"github.com/xp/xp/runner/internal/digest"
	"github.com/xp/xp/runner/internal/engine"
	"github.com/xp/xp/runner/internal/machine"
	"github.com/xp/xp/runner/internal/reads"
	"github.com/xp/xp/runner/internal/results"
	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/driver"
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

// AcceptFrom names the one place that Accept takes results from. At most one field is set.
type AcceptFrom struct {
	Version Version // one of the experiment's
	// Unfinished means the results that only the cache has, unless the latest version has later ones.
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
// If an unfinished run has another result than that version, Accept records nothing and asks which is meant.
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
	if version.Series().Scratch() == version {
		err := errors.New("the scratch version is written over, so nothing can be accepted from it")
		return nil, &SpecError{Err: err}
	}
	m, err := version.Manifest()
	if err == nil && !version.ManifestIntact() {
		return nil, fmt.Errorf("the manifest of %s was changed, so nothing can be accepted from it", version.Name())
	}
	return m, err
}

// acceptor is an executor that takes commands' results from a version. It computes built-in stages, since commands may
// read their outputs.
type acceptor struct {
	engine.Local
	series  results.Series
	version results.Version // "" if there is none
	isNamed bool            // the user has chosen that version
	// unfinished means that results come from the cache, and the version only says which of those are too old.
	unfinished bool
	matcher    *compare.Matcher
	stages     []string
	paths      []results.Path

	mu      sync.Mutex
	report  Acceptance
	counted map[digest.Hash]bool
	// Nothing is recorded until every job has been seen, since a later one may be in doubt.
	records   []*results.Acceptance
	readsText map[digest.Hash][]byte // of their sets
	inDoubt   string                 // a stage for which the version and the cache have different results
}

func (a *acceptor) Execute(ctx context.Context, job *engine.Job) (*engine.Outcome, error) {
	if !job.Ready || !job.IsCommand() {
		return a.Local.Execute(ctx, job)
	}
	if outcome := job.Lookup(); outcome != nil {
		return outcome, nil
	}
	if len(a.stages) > 0 && !results.Selects(a.stages, job.Name()) {
		return nil, engine.ErrDeferred
	}
	found, objections, err := a.choose(job)
	if err != nil {
		return nil, err
	}
	if found == nil {
		a.add(&a.report.Refused, job, objections)
		return nil, engine.ErrDeferred
	}
	record := found.record
	record.Recipe = job.Computation().Recipe
	record.Reads = digest.Sum(found.NewReadsText)
	a.mu.Lock()
	a.records = append(a.records, &record)
	a.readsText[record.Reads] = found.NewReadsText
	a.mu.Unlock()
	a.add(&a.report.Accepted, job, record.Differences)
	found.Outcome.Accepted = &record.Accepted
	return found.Outcome, nil
}

// choose returns the result to accept for a job, or else why there is none.
func (a *acceptor) choose(job *engine.Job) (found *candidate, objections []string, err error) {
	step, objections := a.stepFor(job)
	if a.unfinished {
		return a.fromUnfinishedRun(job, step)
	}
	if step == nil {
		if other, _ := job.OfferUnfinished(0); other != nil {
			objections = append(objections, "an unfinished run has a result, which --unfinished takes")
		}
		return nil, objections, nil
	}
	found, objections = a.fromVersion(job, step)
	// Such a run may have tried a change that has been undone since, or one that still stands.
	if found != nil && !a.isNamed && job.HasUnfinishedRival(step.Computation, found.Offer) {
		a.mu.Lock()
		a.inDoubt = job.Name()
		a.mu.Unlock()
	}
	return found, objections, nil
}

// record writes the acceptances into the results folder, unless it is in doubt which results are meant.
func (a *acceptor) record() error {
	if a.inDoubt != "" {
		const doubt = "nothing was accepted, since a run that wrote no version has given %s another result than %s has; " +
			"say which the code would give now, with --from %s or with --unfinished"
		return &SpecError{Err: fmt.Errorf(doubt, a.inDoubt, a.version.Name(), a.version.Name())}
	}
	now := time.Now().UTC().Truncate(time.Millisecond)
	for _, record := range a.records {
		record.Created = now
		if err := a.series.Accept(record, a.readsText[record.Reads]); err != nil {
			return fmt.Errorf("the acceptance cannot be recorded: %w", err)
		}
	}
	return nil
}

// candidate is a result that can be accepted, and where it is.
type candidate struct {
	*engine.Offer
	record results.Acceptance
}

// stepFor returns the version's step that can stand for a job, or else why there is none.
func (a *acceptor) stepFor(job *engine.Job) (step *results.Step, objections []string) {
	if a.version == "" {
		return nil, nil
	}
	twin := a.matcher.Twin(job.Point())
	if objections := a.objections(job, twin); objections != nil {
		return nil, objections
	}
	return twin.Step(job.Stage), nil
}

// fromVersion returns a step's result, or else why the version cannot give it.
func (a *acceptor) fromVersion(job *engine.Job, step *results.Step) (found *candidate, objections []string) {
	offer, err := job.OfferSaved(results.Saved{Version: a.version, Step: step})
	if err != nil {
		return nil, []string{err.Error()}
	}
	return &candidate{offer, results.Acceptance{
		Version:  filepath.Base(string(a.version)),
		Original: step.Computation.Recipe,
		Accepted: results.Accepted{
			From:        a.version.Name(),
			Differences: a.differences(job, step.Computation, offer.Changes),
		},
	}}, nil
}

// fromUnfinishedRun returns a cached result that is later than that of the version's step, which may be nil.
func (a *acceptor) fromUnfinishedRun(job *engine.Job, step *results.Step) (*candidate, []string, error) {
	var after int64
	if step != nil {
		after = step.Computation.Ended
	}
	offer, err := job.OfferUnfinished(after)
	if offer == nil {
		return nil, []string{"no unfinished run has a result of this code with these parameters"}, err
	}
	return &candidate{offer, results.Acceptance{
		Original:   job.Computation().Recipe,
		CachedWith: offer.OldReadsHash,
		Accepted:   results.Accepted{From: unfinishedRun, Differences: describeChanges(offer.Changes)},
	}}, nil, nil
}

// objections says why a version's step cannot stand for a job: it is missing, or was made from other parameters
// or data.
func (a *acceptor) objections(job *engine.Job, twin *results.Point) []string {
	if twin == nil {
		return []string{a.version.Name() + " does not have this point"}
	}
	step := twin.Step(job.Stage)
	switch {
	case step == nil || step.Computation == nil || step.Computation.Error != "":
		return []string{a.version.Name() + " has no result of it"}
	case step.Computation.Reads == nil:
		return []string{a.version.Name() + " does not hold its outputs as the command wrote them"}
	}
	was := dataOf(job, step.Computation)
	is := dataOf(job, job.Computation())
	// A parameter can reach any setting, as when it picks a script.
	if !reflect.DeepEqual(twin.Params, job.Point().Params) {
		was.Settings = withoutScripts(job.Kind(), step.Computation.Settings)
		is.Settings = withoutScripts(job.Kind(), job.Computation().Settings)
	}
	return compare.Reasons(was, is, a.paths)
}

// dataOf returns what a computation was given, as against its code: parameters, inputs, declared reads, and the
// settings that are maps of variables.
func dataOf(job *engine.Job, computation *results.Computation) *results.Computation {
	data := &results.Computation{Use: computation.Use, Params: computation.Params, Inputs: computation.DataInputs()}
	for _, setting := range computation.Settings {
		if field := job.Kind().Field(setting.Label); field != nil && field.Syntax.Form == driver.MapForm {
			data.Settings.Add(setting.Label, setting.Value)
		}
	}
	return data
}

func withoutScripts(kind *stages.Kind, settings results.Pairs[any]) results.Pairs[any] {
	return slices.DeleteFunc(slices.Clone(settings), func(setting stages.Entry[any]) bool {
		field := kind.Field(setting.Label)
		return field != nil && field.Syntax.Leaf().Form == driver.ScriptForm
	})
}

func (a *acceptor) differences(job *engine.Job, was *results.Computation, changedReads []reads.Change) (all []string) {
	if was.Accepted != nil {
		all = append(all, was.Accepted.Differences...)
	}
	if was.Unstable {
		all = append(all, "something changed while it ran")
	}
	if was.Recipe != job.Computation().Recipe {
		all = append(all, compare.Reasons(was, job.Computation(), a.paths)...)
	}
	var distinct []string // a file may have been accepted before
	for _, difference := range append(all, describeChanges(changedReads)...) {
		if !slices.Contains(distinct, difference) {
			distinct = append(distinct, difference)
		}
	}
	return distinct
}

func describeChanges(changedReads []reads.Change) (all []string) {
	// An upgrade changes thousands of files. The sets of reads have them all.
	const listed = 20
	for _, change := range changedReads[:min(len(changedReads), listed)] {
		all = append(all, change.String())
	}
	if len(changedReads) > listed {
		all = append(all, stages.Counted(len(changedReads)-listed, "more file")+" changed")
	}
	return all
}

func (a *acceptor) add(list *[]*AcceptedStage, job *engine.Job, differences []string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.counted[job.Key] {
		return
	}
	a.counted[job.Key] = true
	i := slices.IndexFunc(*list, func(listed *AcceptedStage) bool { return listed.Stage == job.Name() })
	if i < 0 {
		i = len(*list)
		*list = append(*list, &AcceptedStage{Stage: job.Name()})
	}
	listed := (*list)[i]
	listed.Count++
	const most = 30 // each point of a sweep may have its own
	for _, difference := range differences {
		if len(listed.Differences) < most && !slices.Contains(listed.Differences, difference) {
			listed.Differences = append(listed.Differences, difference)
		}
	}
}
