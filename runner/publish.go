package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/xp/xp/runner/internal/cache"
	"github.com/xp/xp/runner/internal/diag"
	"github.com/xp/xp/runner/internal/engine"
	"github.com/xp/xp/runner/internal/plan"
	"github.com/xp/xp/runner/internal/publish"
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
		found = slices.DeleteFunc(found, func(file string) bool {
			var mistakes diag.List
			s, err := spec.Load(file, nil, kinds, &mistakes)
			mayBeMisspelt := slices.ContainsFunc(mistakes.Errors, func(e *diag.Error) bool { return strings.HasPrefix(e.Message, "unknown section") })
			return err == nil && !mayBeMisspelt && !publish.Wanted(s)
		})
		if len(found) == 0 {
			return nil, &SpecError{Err: fmt.Errorf("%s has nothing to publish; give a spec a `publish` or a `documents` section", path)}
		}
		publishing = append(publishing, found...)
	}
	return publishing, nil
}

// CheckTogether refuses experiments that would publish over each other's files, and returns notes on markers that may
// be amiss. They must have been loaded with Options.Documents.
func CheckTogether(experiments []*Experiment) (notes []string, err error) {
	var all []*publish.Publisher
	for _, x := range experiments {
		all = append(all, x.publisher)
	}
	if err := publish.Clashes(all...); err != nil {
		return nil, &SpecError{Err: err}
	}
	return publish.Notes(all...), nil
}

// Publish runs experiments that were loaded with Options.Documents, and calls ran after each. Then it writes what all of them
// publish, and their records; or, if there is an error, nothing.
func Publish(ctx context.Context, experiments []*Experiment, ran func(*Outcome)) (*Publication, error) {
	editions, err := editionsOf(ctx, experiments, ran)
	if err != nil {
		return nil, err
	}
	publication, err := publish.Write(editions)
	return publication, blameSpec(err)
}

// ComparePublished is Publish that only reports what would change by more than another machine could explain.
func ComparePublished(ctx context.Context, experiments []*Experiment, ran func(*Outcome)) (*Publication, error) {
	editions, err := editionsOf(ctx, experiments, ran)
	if err != nil {
		return nil, err
	}
	publication, err := publish.Compare(editions)
	return publication, blameSpec(err)
}

func editionsOf(ctx context.Context, experiments []*Experiment, ran func(*Outcome)) (editions []*publish.Edition, err error) {
	for _, x := range experiments {
		if !x.options.Documents {
			return nil, &SpecError{Err: fmt.Errorf("%s cannot be published: it is part of a version, or was loaded without Options.Documents", x.Path())}
		}
		origin, err := publish.OriginOf(x.plan)
		if err != nil {
			return nil, err
		}
		var edition *publish.Edition
		outcome, err := x.run(ctx, func(e *engine.Engine, outcome *Outcome) (err error) {
			if outcome.OK() {
				edition, err = x.publisher.Render(origin, outcome.Manifest, e.Value)
			}
			return err
		})
		if err != nil {
			return nil, blameSpec(err)
		}
		if ran(outcome); !outcome.OK() {
			return nil, ErrRunFailed
		}
		editions = append(editions, edition)
	}
	return editions, ctx.Err()
}

// CheckPublished holds what the specs at paths have published against their records. It runs nothing, and needs no data.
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
	results, err := filepath.Abs(cmp.Or(options.Results, DefaultResults))
	if err != nil {
		return err
	}
	// Only the list of kept files is wanted. Missing data is no mistake here, and any other has changed a hash.
	partial, _ := plan.New(s, plan.Options{Results: results, Cache: c.Dir}, new(diag.List))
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
