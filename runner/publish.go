package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/xp/xp/runner/internal/cache"
	"github.com/xp/xp/runner/internal/diag"
	"github.com/xp/xp/runner/internal/engine"
	"github.com/xp/xp/runner/internal/plan"
	"github.com/xp/xp/runner/internal/publish"
	"github.com/xp/xp/runner/internal/results"
	"github.com/xp/xp/runner/internal/spec"
	"github.com/xp/xp/stages"
)

// Publication lists the files that publishing wrote, or the items that a check found stale.
type Publication = publish.Report

// ErrRunFailed is why nothing was published or compared when a stage failed or an expectation was unmet.
var ErrRunFailed = errors.New("the run did not end well")

// FindPublishing is Find without the specs in folders that publish nothing. Naming such a spec is an error.
func FindPublishing(kinds []*stages.Kind, paths ...string) ([]string, error) {
	var publishing []string
	for _, path := range paths {
		found, err := Find(path)
		if err != nil {
			return nil, err
		}
		found = slices.DeleteFunc(found, func(file string) bool { return publishesNothing(file, kinds) })
		if len(found) == 0 {
			return nil, nothingToPublish(path)
		}
		publishing = append(publishing, found...)
	}
	return publishing, nil
}

func nothingToPublish(path string) error {
	err := fmt.Errorf("%s has nothing to publish; give a spec a `publish` or a `documents` section", path)
	return &SpecError{Err: err}
}

func publishesNothing(path string, kinds []*stages.Kind) bool {
	var mistakes diag.List
	s, err := spec.Load(path, nil, kinds, &mistakes)
	return err == nil && !publish.Wanted(s) && !s.HasUnknownSection // which may be a misspelt `publish`
}

// CheckTogether refuses experiments that would publish over each other's files, and returns notes on markers that may
// be amiss. They must have been loaded with Options.Documents.
func CheckTogether(experiments []*Experiment) (notes []string, err error) {
	var all []*publish.Publisher
	for _, x := range experiments {
		if x.missing == nil { // otherwise it is checked when it is loaded again
			all = append(all, x.publisher)
		}
	}
	if err := publish.Clashes(all...); err != nil {
		return nil, &SpecError{Err: err}
	}
	return publish.Notes(all...), nil
}

// PublishOptions says how to publish.
type PublishOptions struct {
	Force bool           // also replace files that xp did not write, and files and marked text that have been edited
	Ran   func(*Outcome) // if set, it is called after each experiment's run
}

// Publish runs experiments that were loaded with Options.Documents. Then it writes what all of them publish, and their
// records; or, if there is an error, nothing.
func Publish(ctx context.Context, experiments []*Experiment, options PublishOptions) (*Publication, error) {
	editions, err := editionsOf(ctx, experiments, options)
	if err != nil {
		return nil, err
	}
	publication, err := publish.Write(editions, options.Force)
	return publication, blameSpec(err)
}

// ComparePublished is Publish that only reports what would change by more than another machine could explain.
func ComparePublished(ctx context.Context, experiments []*Experiment, options PublishOptions) (*Publication, error) {
	editions, err := editionsOf(ctx, experiments, options)
	if err != nil {
		return nil, err
	}
	publication, err := publish.Compare(editions)
	return publication, blameSpec(err)
}

func editionsOf(ctx context.Context, experiments []*Experiment, options PublishOptions) ([]*publish.Edition, error) {
	var editions []*publish.Edition
	for _, x := range experiments {
		edition, outcome, err := x.runEdition(ctx)
		if err != nil {
			return nil, blameSpec(err)
		}
		if options.Ran != nil {
			options.Ran(outcome)
		}
		if !outcome.OK() {
			return nil, ErrRunFailed
		}
		editions = append(editions, edition)
	}
	return editions, ctx.Err()
}

// runEdition runs the experiment and, if that ends well, renders what it publishes.
func (x *Experiment) runEdition(ctx context.Context) (*publish.Edition, *Outcome, error) {
	if !x.options.Documents {
		const why = "it is part of a version (for that, use --from), or was loaded without its documents"
		return nil, nil, &SpecError{Err: fmt.Errorf("%s cannot be published: %s", x.Path(), why)}
	}
	if err := x.reload(); err != nil {
		return nil, nil, err
	}
	origin, err := publish.OriginOf(x.plan)
	if err != nil {
		return nil, nil, err
	}
	var edition *publish.Edition
	outcome, err := x.run(ctx, func(e *engine.Engine, outcome *Outcome) (err error) {
		if !outcome.OK() {
			return nil
		}
		value := func(step *results.Step, declared stages.Output, as *stages.Type) (stages.Value, error) {
			return e.ValueAs(step, declared.Name, as)
		}
		edition, err = x.publisher.Render(publish.Results{
			Version:  results.Version(outcome.Folder),
			Manifest: outcome.manifest,
			Value:    value,
			Origin:   origin,
		})
		return err
	})
	return edition, outcome, err
}

// PublishVersion writes what the spec at path publishes, with the values that a version has saved. It runs nothing.
// Without a path, the spec is the one that the version came from.
func PublishVersion(version Version, path string, kinds []*stages.Kind, force bool) (*Publication, error) {
	edition, err := savedEdition(results.Version(version.Folder), path, kinds)
	if err != nil {
		return nil, blameSpec(err)
	}
	publication, err := publish.Write([]*publish.Edition{edition}, force)
	return publication, blameSpec(err)
}

func savedEdition(version results.Version, path string, kinds []*stages.Kind) (*publish.Edition, error) {
	today, err := specOf(version, path, kinds)
	if err != nil {
		return nil, err
	}
	frozen, err := planOfVersion(version, kinds)
	if err != nil {
		return nil, err
	}
	var mistakes diag.List
	publisher := publish.Read(today, &mistakes)
	publisher.Resolve(frozen, &mistakes)
	if err := mistakes.Err(); err != nil {
		return nil, err
	}
	origin, err := publish.OriginOfVersion(version, frozen.Spec, today)
	if err != nil {
		return nil, err
	}
	saved, err := publish.Saved(version, origin)
	if err != nil {
		return nil, err
	}
	return publisher.Render(saved)
}

// planOfVersion returns the plan of a version's own spec, in which the names to publish are looked up.
func planOfVersion(version results.Version, kinds []*stages.Kind) (*plan.Plan, error) {
	var mistakes diag.List
	s, err := spec.Load(version.Path(results.SpecFile), nil, kinds, &mistakes)
	if err != nil {
		return nil, err
	}
	places := plan.Options{MayLackData: true}
	relocatePaths(s.Files[0], &places)
	// The spec has run. What this xp finds wrong with it matters only if it concerns what is published.
	p, _ := plan.New(s, places, &mistakes)
	return p, nil
}

// specOf loads the spec that says what to publish of a version.
func specOf(version results.Version, path string, kinds []*stages.Kind) (*spec.Spec, error) {
	header, err := version.Header()
	if err != nil {
		return nil, err
	}
	refuse := func(format string, args ...any) error { return &SpecError{Err: fmt.Errorf(format, args...)} }
	if version.IsScratch() {
		return nil, refuse("%s will be overwritten, so it cannot be published; run the spec", version.Name())
	}
	if path == "" {
		path = version.Path(header.Source)
		if _, err := os.Stat(path); err != nil {
			return nil, refuse("%s came from %s, which has gone; name the spec too", version.Name(), path)
		}
	}
	var mistakes diag.List
	s, err := spec.Load(path, nil, kinds, &mistakes)
	switch {
	case err != nil:
		return nil, &SpecError{err, s.Files}
	case s.HasUnknownSection:
		return nil, mistakes.Err()
	case s.Name != header.Name:
		return nil, refuse("%s is not a version of %s, whose results are called %s", version.Name(), path, s.Name)
	case !publish.Wanted(s):
		return nil, nothingToPublish(path)
	}
	return s, nil
}

// CheckPublished compares what the specs at paths have published with their records. It runs nothing, and needs no
// data.
func CheckPublished(paths []string, options Options) (*Publication, error) {
	publication := publish.NewReport()
	var problems []error
	for _, path := range paths {
		problems = append(problems, blameSpec(checkPublished(path, options, publication)))
	}
	return publication, errors.Join(problems...)
}

func checkPublished(path string, options Options, publication *Publication) error {
	var mistakes diag.List
	s, err := spec.Load(path, options.Set, options.Stages, &mistakes)
	if err != nil {
		return &SpecError{err, s.Files}
	}
	publisher := publish.Read(s, &mistakes)
	if err := mistakes.Err(); err != nil {
		return err
	}
	c, err := cache.Open(options.Cache)
	if err != nil {
		return err
	}
	resultsFolder, err := filepath.Abs(cmp.Or(options.Results, DefaultResults))
	if err != nil {
		return err
	}
	// Only the list of kept files is wanted. Missing data is no mistake here, and any other has changed a hash.
	partial, _ := plan.New(s, plan.Options{Results: resultsFolder, Cache: c.Dir}, new(diag.List))
	origin, err := publish.OriginOf(partial)
	if err != nil {
		return err
	}
	return publisher.Check(origin, publication)
}

// blameSpec makes a *SpecError of mistakes that have a place.
func blameSpec(err error) error {
	switch err.(type) {
	case *diag.List, *diag.Error:
		return &SpecError{Err: err}
	}
	return err
}
