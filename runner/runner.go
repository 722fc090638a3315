// Package runner runs xp's specs from Go: it reads and checks a spec, executes it, and commits a version of its results.
//
//	experiment, err := runner.Load("spec.yaml", runner.Options{Stages: builtin.Stages()})
//	…
//	outcome, err := experiment.Run(ctx)
package runner

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"runtime"

	"github.com/xp/xp/runner/internal/cache"
	"github.com/xp/xp/runner/internal/diag"
	"github.com/xp/xp/runner/internal/plan"
	"github.com/xp/xp/runner/internal/publish"
	"github.com/xp/xp/runner/internal/results"
	"github.com/xp/xp/runner/internal/slurm"
	"github.com/xp/xp/runner/internal/spec"
	"github.com/xp/xp/stages"
)

// Options says how to read and run a spec. Only Stages is required.
type Options struct {
	Stages  []*stages.Kind
	Set     []string // overrides, each name=value
	Jobs    int      // threads; by default one for each processor
	Force   []string // stages to compute even if they are cached
	Results string   // by default "results"
	Cache   string   // by default XP_CACHE, or a folder in the user's cache
	Scratch bool     // overwrite the scratch version instead of adding a numbered one

	On     Backend
	Detach bool                    // leave the work on Slurm: Run's error is then a *Detached
	Slurm  stages.Labelled[string] // overrides of the spec's slurm section

	// Documents has Load also read the spec's documents, and check that it gives what it publishes. A run needs neither,
	// and the spec.yaml of a version publishes nothing.
	Documents bool

	// Watch, if set, is called when work begins, with a function that says how far it has come.
	// The function that it returns is called when the work ends.
	Watch func(progress func() Progress) (stop func())
}

// DefaultResults is the folder that results go to.
const DefaultResults = "results"

// Experiment is a spec that has passed every check.
type Experiment struct {
	plan    *plan.Plan
	options Options
	slurm   slurm.Options
	series  results.Series
	source  string // absolute: the spec's file or, for the spec.yaml of a version, the file that it came from

	publisher *publish.Publisher
}

// SpecError is a mistake in a spec or in how it was called, found before any work.
type SpecError struct {
	Err   error
	Files []string // the specs that were read on the way
}

func (e *SpecError) Error() string { return e.Err.Error() }
func (e *SpecError) Unwrap() error { return e.Err }

// Find returns the specs that paths stand for. A folder stands for every spec below it but those whose names begin with _.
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
	var mistakes diag.List
	s, err := spec.Load(path, options.Set, options.Stages, &mistakes)
	x := &Experiment{options: options}
	if err == nil {
		err = x.prepare(s, &mistakes)
	}
	if err != nil {
		return nil, &SpecError{err, s.Files}
	}
	return x, nil
}

func (x *Experiment) prepare(s *spec.Spec, mistakes *diag.List) error {
	o := &x.options
	if o.Jobs < 0 {
		return errors.New("the number of jobs cannot be negative")
	}
	if o.On != "" && o.On != Local && o.On != Slurm {
		return fmt.Errorf("--on takes local or slurm, not %q", o.On)
	}
	if o.On != Slurm && (o.Detach || len(o.Slurm) > 0) {
		return errors.New("--detach and Slurm's other flags need --on slurm")
	}
	o.Jobs, o.Results = cmp.Or(o.Jobs, runtime.GOMAXPROCS(0)), cmp.Or(o.Results, DefaultResults)
	x.series = results.Series(filepath.Join(o.Results, s.Name))
	c, err := cache.Open(o.Cache)
	if err != nil {
		return err
	}
	resultsDir, err := filepath.Abs(o.Results)
	if err != nil {
		return err
	}
	places := plan.Options{Results: resultsDir, Cache: c.Dir}
	x.source = thaw(s.Files[0], &places)
	x.publisher, o.Documents = publish.Read(s, mistakes), o.Documents && x.source == s.Files[0]
	if x.plan, err = plan.New(s, places, mistakes); err != nil {
		return err
	}
	if x.slurm, err = slurm.ReadOptions(x.plan, o.Slurm); err != nil {
		return err
	}
	for _, name := range o.Force {
		if x.plan.Stage(name) == nil {
			return fmt.Errorf("%s has no stage %q to force; %s", s.Path, name, stages.Suggest(name, x.plan.StageNames()))
		}
	}
	if o.Documents {
		x.publisher.Resolve(x.plan, mistakes)
	}
	return mistakes.Err()
}

// thaw lets the spec.yaml of a version find its files and data. It returns the path of the spec's source.
func thaw(path string, places *plan.Options) (source string) {
	if filepath.Base(path) != results.SpecFile {
		return path
	}
	version := results.Version(filepath.Dir(path))
	header, err := version.Header()
	if err != nil {
		return path
	}
	source = version.Path(header.Source)
	places.Home, places.Moved = filepath.Dir(source), map[[2]string]string{}
	for _, known := range header.Paths {
		places.Moved[[2]string{known.Stage, known.Written}] = version.Path(cmp.Or(known.Copy, known.Location))
	}
	return source
}

// Name returns the name of the experiment's results folder.
func (x *Experiment) Name() string { return x.plan.Spec.Name }

// Path returns the spec's file, as it was given.
func (x *Experiment) Path() string { return x.plan.Spec.Path }

// Size returns the numbers of stages and points.
func (x *Experiment) Size() (stageCount, points int) { return len(x.plan.StageNames()), x.plan.Count() }
