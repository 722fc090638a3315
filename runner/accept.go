package runner

import (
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
}

// AcceptedStage is a stage whose results were accepted, or refused, at some points.
type AcceptedStage struct {
	Stage       string   `json:"stage"`
	Count       int      `json:"count"`       // of distinct results
	Differences []string `json:"differences"` // from the version; for a refusal, those that forbid it
}

// Accept takes a version's results of commands as valid for the spec as it now stands, although their code or what
// they read has changed. With stage names, it takes only theirs. It runs no command, and records its work in the
// results folder. from is one of the experiment's versions.
func (x *Experiment) Accept(ctx context.Context, from Version, stageNames []string) (*Acceptance, error) {
	if err := x.checkStages(stageNames, "accept"); err != nil {
		return nil, &SpecError{Err: err}
	}
	version := results.Version(from.Folder)
	if !machine.SameFile(string(version.Series()), string(x.series)) {
		return nil, &SpecError{Err: fmt.Errorf("%s is not a version of %s", from.Name, x.Name())}
	}
	if version.Series().Scratch() == version {
		err := errors.New("the scratch version is written over, so nothing can be accepted from it")
		return nil, &SpecError{Err: err}
	}
	m, err := version.Manifest()
	if err != nil {
		return nil, err
	}
	if !version.ManifestIntact() {
		return nil, fmt.Errorf("the manifest of %s was changed, so nothing can be accepted from it", from.Name)
	}
	c, err := cache.Open(x.options.Cache)
	if err != nil {
		return nil, err
	}
	defer c.Close()
	a := &acceptor{
		series:  x.series,
		version: version,
		matcher: compare.NewMatcher(m, x.plan.Count(), x.plan.Swept),
		stages:  stageNames,
		report:  Acceptance{From: from.Name, Accepted: []*AcceptedStage{}, Refused: []*AcceptedStage{}},
		counted: map[digest.Hash]bool{},
	}
	e, err := x.engine(c, x.engineOptions(a))
	if err != nil {
		return nil, err
	}
	a.paths = e.Paths()
	if _, err := e.Run(ctx); err != nil {
		return nil, err
	}
	return &a.report, nil
}

// acceptor is an executor that takes commands' results from a version. It computes built-in stages, since commands may
// read their outputs.
type acceptor struct {
	engine.Local
	series  results.Series
	version results.Version
	matcher *compare.Matcher
	stages  []string
	paths   []results.Path

	mu      sync.Mutex
	report  Acceptance
	counted map[digest.Hash]bool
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
	twin := a.matcher.Twin(job.Point())
	if objections := a.objections(job, twin); objections != nil {
		return a.refuse(job, objections...)
	}
	saved := results.Saved{Version: a.version, Step: twin.Step(job.Stage)}
	outcome, readsNow, changedReads, err := job.Acceptable(saved)
	if err != nil {
		return a.refuse(job, err.Error())
	}
	differences := a.differences(job, saved.Step.Run, changedReads)
	outcome.Accepted = &results.Accepted{From: a.version.Name(), Differences: differences}
	record := &results.Acceptance{
		Created:  time.Now().UTC().Truncate(time.Second),
		Recipe:   job.Run().Recipe,
		Version:  filepath.Base(string(a.version)),
		Original: saved.Step.Run.Recipe,
		Accepted: *outcome.Accepted,
	}
	if err := a.series.Accept(record, readsNow); err != nil {
		return nil, fmt.Errorf("the acceptance cannot be recorded: %w", err)
	}
	a.add(&a.report.Accepted, job, record.Differences)
	return outcome, nil
}

// objections says why a version's step cannot stand for a job: it is missing, or was made from other parameters
// or data.
func (a *acceptor) objections(job *engine.Job, twin *results.Point) []string {
	if twin == nil {
		return []string{a.version.Name() + " does not have this point"}
	}
	step := twin.Step(job.Stage)
	switch {
	case step == nil || step.Run == nil || step.Run.Error != "":
		return []string{a.version.Name() + " has no result of it"}
	case step.Run.Reads == nil:
		return []string{a.version.Name() + " does not hold its outputs as the command wrote them"}
	}
	was := dataOf(job, step.Run)
	is := dataOf(job, job.Run())
	// A parameter can reach any setting, as when it picks a script.
	if !reflect.DeepEqual(twin.Params, job.Point().Params) {
		was.Settings = withoutScripts(job.Kind(), step.Run.Settings)
		is.Settings = withoutScripts(job.Kind(), job.Run().Settings)
	}
	return compare.Reasons(was, is, a.paths)
}

// dataOf returns what a run was given, as against its code: parameters, inputs, declared reads, and the settings that
// are maps of variables.
func dataOf(job *engine.Job, run *results.Run) *results.Run {
	data := &results.Run{Use: run.Use, Params: run.Params, Inputs: run.DataInputs()}
	for _, setting := range run.Settings {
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

func (a *acceptor) differences(job *engine.Job, was *results.Run, changedReads []reads.Change) (all []string) {
	if was.Accepted != nil {
		all = append(all, was.Accepted.Differences...)
	}
	if was.Unstable {
		all = append(all, "something changed while it ran")
	}
	if was.Recipe != job.Run().Recipe {
		all = append(all, compare.Reasons(was, job.Run(), a.paths)...)
	}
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

func (a *acceptor) refuse(job *engine.Job, reasons ...string) (*engine.Outcome, error) {
	a.add(&a.report.Refused, job, reasons)
	return nil, engine.ErrDeferred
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
