package runner

import (
	"context"
	"fmt"
	"path/filepath"
	"reflect"
	"slices"
	"sync"
	"time"

	"github.com/xp/xp/runner/internal/compare"
	"github.com/xp/xp/runner/internal/digest"
	"github.com/xp/xp/runner/internal/engine"
	"github.com/xp/xp/runner/internal/reads"
	"github.com/xp/xp/runner/internal/results"
	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/driver"
)

// acceptor is an executor that takes commands' results from a version. It computes built-in stages, since commands may
// read their outputs.
type acceptor struct {
	engine.Local
	series  results.Series
	version results.Version // "" if there is none
	isNamed bool            // the user has chosen that version
	// unfinished means that results come from the cache, and not from the version.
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
	// unfinishedReads tells whether the unfinished results are of one state of the code, and so belong together.
	unfinishedReads reads.Agreement
}

func (a *acceptor) Execute(ctx context.Context, job *engine.Job) (*engine.Outcome, error) {
	if !job.Ready || !job.IsCommand() {
		return a.Local.Execute(ctx, job)
	}
	isSelected := len(a.stages) == 0 || results.Selects(a.stages, job.Name())
	outcome := job.Lookup()
	if !isSelected && outcome == nil {
		return nil, engine.ErrDeferred
	}
	if !isSelected {
		return outcome, nil
	}
	step, objections := a.stepFor(job)
	if outcome != nil && a.contradicts(outcome, step) {
		const taken = "another result has been accepted, from %s; first remove that acceptance from accepted/"
		a.add(&a.report.Refused, job, []string{fmt.Sprintf(taken, outcome.Accepted.From)})
		return nil, engine.ErrDeferred
	}
	if outcome != nil {
		if err := a.noteAcceptedBefore(job, outcome); err != nil {
			return nil, err
		}
		return outcome, nil
	}
	found, objections, err := a.choose(job, step, objections)
	if err != nil {
		return nil, err
	}
	if found == nil {
		a.add(&a.report.Refused, job, objections)
		return nil, engine.ErrDeferred
	}
	record := found.record
	record.Recipe = job.Computation().Recipe
	record.Ended = found.Outcome.Ended
	record.Reads = digest.Sum(found.NewReadsText)
	a.mu.Lock()
	a.records = append(a.records, &record)
	a.readsText[record.Reads] = found.NewReadsText
	a.mu.Unlock()
	a.add(&a.report.Accepted, job, record.Differences)
	found.Outcome.Accepted = &record.Accepted
	return found.Outcome, nil
}

// noteAcceptedBefore counts an unfinished result that an earlier call has accepted among those that must agree.
func (a *acceptor) noteAcceptedBefore(job *engine.Job, present *engine.Outcome) error {
	if !a.unfinished || present.Accepted == nil {
		return nil
	}
	offer, err := job.OfferUnfinished()
	if offer != nil && offer.Outcome.Ended == present.Ended {
		a.noteUnfinished(offer)
	}
	return err
}

func (a *acceptor) noteUnfinished(offer *engine.Offer) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.unfinishedReads.Add(offer.OldReads)
}

// contradicts reports whether an earlier acceptance stands in the way of the step of a version that the user has named.
func (a *acceptor) contradicts(present *engine.Outcome, step *results.Step) bool {
	return a.isNamed && step != nil && present.Accepted != nil && present.Ended != step.Computation.Ended
}

// choose returns the result to accept for a job, or else why there is none. It is given what stepFor has returned.
func (a *acceptor) choose(job *engine.Job, step *results.Step, objections []string) (*candidate, []string, error) {
	if a.unfinished {
		return a.fromUnfinishedRun(job)
	}
	if step != nil {
		found, objections := a.fromVersion(job, step)
		return found, objections, nil
	}
	if other, _ := job.OfferUnfinished(); other != nil {
		objections = append(objections, "an unfinished run has a result, which --unfinished takes")
	}
	return nil, objections, nil
}

// checkDoubts returns an error if it is not clear which results the user means.
// ranSinceVersion names the stages that may have tried a change that has been undone since, or one that still stands.
func (a *acceptor) checkDoubts(ranSinceVersion []string) error {
	const doubt = "nothing was accepted, since %s has run here without writing a version, perhaps with other code " +
		"than %s had; say which results the code would give now, with --from %[2]s or with --unfinished"
	const mixed = "nothing was accepted, since the unfinished results are from runs between which %s changed; " +
		"name the stage, or use --set, to take only those that the code would give now"
	if path := a.unfinishedReads.Disputed; path != "" && len(a.records) > 0 {
		return &SpecError{Err: fmt.Errorf(mixed, path)}
	}
	if a.isNamed || a.unfinished {
		return nil
	}
	for _, accepted := range a.report.Accepted {
		if slices.Contains(ranSinceVersion, accepted.Stage) {
			return &SpecError{Err: fmt.Errorf(doubt, accepted.Stage, a.version.Name())}
		}
	}
	return nil
}

// record writes the acceptances into the results folder.
func (a *acceptor) record() error {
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
	if objections := a.objectionsTo(job, twin); objections != nil {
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

// fromUnfinishedRun returns the job's unfinished result, or else why there is none.
func (a *acceptor) fromUnfinishedRun(job *engine.Job) (*candidate, []string, error) {
	offer, err := job.OfferUnfinished()
	if offer == nil {
		return nil, []string{"no unfinished run has a result of this code with these parameters"}, err
	}
	a.noteUnfinished(offer)
	return &candidate{offer, results.Acceptance{
		Original: job.Computation().Recipe,
		Accepted: results.Accepted{From: unfinishedRun, Differences: describeChanges(offer.Changes)},
	}}, nil, nil
}

// objectionsTo says why a version's step cannot stand for a job: it is missing, or was made from other parameters
// or data.
func (a *acceptor) objectionsTo(job *engine.Job, twin *results.Point) []string {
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
	sameParam := func(a, b stages.Entry[any]) bool { return reflect.DeepEqual(a, b) }
	if !slices.EqualFunc(twin.Params, job.Point().Params, sameParam) {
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
