// Package runner runs xp's specs from Go, and reads the versions of their results.
//
//	experiment, err := runner.Load("spec.yaml", runner.Options{Stages: builtin.Stages()})
//	…
//	outcome, err := experiment.Run(ctx)
//
// [Versions], [OpenVersion] and [Compare] read a results folder.
package runner

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/xp/xp/runner/internal/cache"
	"github.com/xp/xp/runner/internal/diag"
	"github.com/xp/xp/runner/internal/machine"
	"github.com/xp/xp/runner/internal/plan"
	"github.com/xp/xp/runner/internal/publish"
	"github.com/xp/xp/runner/internal/results"
	"github.com/xp/xp/runner/internal/slurm"
	"github.com/xp/xp/runner/internal/spec"
	"github.com/xp/xp/runner/progress"
	"github.com/xp/xp/stages"
)

// Options says how to read and run a spec. Only Stages is required.
type Options struct {
	Stages  []*stages.Kind
	Set     []string // overrides, each name=value
	Jobs    int      // threads; by default one for each processor
	Force   []string // stages to compute even if they are cached
	Resume  []string // stages that may go on from a checkpoint which other code left
	Only    []string // if given, only these stages run, and what they need, and no version is written
	Results string   // by default "results"
	Cache   string   // by default XP_CACHE, or a folder in the user's cache
	Scratch bool     // overwrite the scratch version instead of adding a numbered one

	On     Backend
	Detach bool                    // leave the work on Slurm: Run's error is then a *Detached
	Slurm  stages.Labelled[string] // overrides of the spec's slurm section

	// Documents makes Load also read the documents that the spec publishes to, and check that the spec gives all that
	// they ask for. A run needs neither. It is ignored for the spec.yaml of a version, which publishes nothing.
	Documents bool

	// Watch, if set, is called when work begins, with a function that says how far it has come.
	// The function that it returns is called when the work ends.
	Watch func(progress func() Progress) (stop func())
	// Note, if set, is told what the user should know at once, as that slow work is about to be repeated.
	Note func(text string)
	// Stream, if set, is given each line that a command prints. Several goroutines call it.
	Stream func(stage, point, line string)
}

// Progress is how far a run has come.
type Progress = progress.Report

// Activity is a stage that is running.
type Activity = progress.Activity

// DefaultResults is the folder that results go to.
const DefaultResults = "results"

// Experiment is a spec that has passed every check.
type Experiment struct {
	plan    *plan.Plan
	options Options
	slurm   slurm.Options
	series  results.Series

	resultsFolder string // absolute
	source        string // absolute: the spec's file or, for the spec.yaml of a version, the file that it came from

	publisher       *publish.Publisher
	disposableCache bool // it is removed after one run

	// after holds the specs of the same call whose results this one reads. It is loaded again once they have run.
	after []*Experiment
	// missing is the error that says that those results do not exist yet, or nil.
	missing error
}

// SpecError is a mistake in a spec or in how it was called, found before any work.
type SpecError struct {
	Err   error
	Files []string // the specs that were read on the way
}

func (e *SpecError) Error() string { return e.Err.Error() }
func (e *SpecError) Unwrap() error { return e.Err }

// Find returns the specs that paths stand for. A folder stands for every spec below it, except those whose names
// begin with _.
func Find(paths ...string) ([]string, error) {
	found, err := spec.Find(paths)
	if err != nil {
		return nil, &SpecError{Err: err}
	}
	return found, nil
}

// NameOf returns the name of a spec's results folder, without checking the spec.
func NameOf(path string) (string, error) { return spec.NameOf(path) }

// Load reads a spec and checks it at every point of its sweep. The error is a *SpecError that lists every mistake.
func Load(path string, options Options) (*Experiment, error) {
	x, err := load(path, options)
	if err != nil {
		return nil, err
	}
	return x, nil
}

// load is like Load, but after a mistake it still returns the experiment, as far as that could be filled in.
func load(path string, options Options) (*Experiment, error) {
	machine.AskAhead()
	var mistakes diag.List
	s, err := spec.Load(path, options.Set, options.Stages, &mistakes)
	x := &Experiment{options: options}
	if err == nil {
		err = x.prepare(s, &mistakes)
	}
	if err != nil {
		return x, &SpecError{err, s.Files}
	}
	return x, nil
}

// complete checks the options, and fills in their defaults.
func (o *Options) complete() error {
	switch {
	case o.Jobs < 0:
		return errors.New("the number of jobs cannot be negative")
	case o.On != "" && o.On != Local && o.On != Slurm:
		return fmt.Errorf("--on takes local or slurm, not %q", o.On)
	case o.On != Slurm && (o.Detach || len(o.Slurm) > 0):
		return errors.New("--detach and Slurm's other flags need --on slurm")
	}
	o.Jobs = cmp.Or(o.Jobs, machine.Threads())
	o.Results = cmp.Or(o.Results, DefaultResults)
	return nil
}

func (x *Experiment) prepare(s *spec.Spec, mistakes *diag.List) error {
	o := &x.options
	if err := o.complete(); err != nil {
		return err
	}
	x.series = results.Series(filepath.Join(o.Results, s.Name))
	c, err := cache.Open(o.Cache)
	if err != nil {
		return err
	}
	if x.resultsFolder, err = filepath.Abs(o.Results); err != nil {
		return err
	}
	planOptions := plan.Options{Results: x.resultsFolder, Cache: c.Dir}
	x.source = relocatePaths(s.Files[0], &planOptions)
	x.publisher = publish.Read(s, mistakes)
	o.Documents = o.Documents && x.source == s.Files[0] // a version's own spec publishes nothing
	if x.plan, err = plan.New(s, planOptions, mistakes); err != nil {
		return err
	}
	if x.slurm, err = slurm.ReadOptions(x.plan, o.Slurm); err != nil {
		return err
	}
	err = cmp.Or(x.checkStages(o.Force, "force"), x.checkStages(o.Resume, "resume"), x.checkStages(o.Only, "run"))
	if err != nil {
		return err
	}
	if o.Detach && x.plan.Grows() {
		const message = "%s cannot be detached: some of its points follow from results, " +
			"so xp has to stay and submit them; run it without --detach, under tmux or nohup"
		return fmt.Errorf(message, x.Path())
	}
	if o.Documents {
		x.publisher.Resolve(x.plan, mistakes)
	}
	return mistakes.Err()
}

// checkStages refuses names that are not those of stages. verb says what was to be done with them.
func (x *Experiment) checkStages(names []string, verb string) error {
	known := x.plan.Spec.AllStageNames()
	for _, name := range names {
		if !slices.Contains(known, name) {
			return fmt.Errorf("%s has no stage %q to %s; %s", x.Path(), name, verb, stages.Suggest(name, known))
		}
	}
	return nil
}

// relocatePaths lets the spec.yaml of a version find its files and data. It returns the path of the spec's source.
func relocatePaths(path string, options *plan.Options) (source string) {
	if filepath.Base(path) != results.SpecFile {
		return path
	}
	version := results.Version(filepath.Dir(path))
	header, err := version.Header()
	if err != nil {
		return path
	}
	source = version.Path(header.Source)
	options.Home = filepath.Dir(source)
	options.Moved = map[[2]string]string{}
	for _, known := range header.Paths {
		options.Moved[[2]string{known.Stage, known.Written}] = version.Path(cmp.Or(known.Copy, known.Location))
	}
	return source
}

// Name returns the name of the experiment's results folder.
func (x *Experiment) Name() string { return x.plan.Spec.Name }

// Path returns the spec's file, as it was given.
func (x *Experiment) Path() string { return x.plan.Spec.Path }

// Size returns the numbers of stages and points.
func (x *Experiment) Size() (stageCount, points int) { return len(x.plan.StageNames()), x.plan.Count() }
