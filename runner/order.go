package runner

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/xp/xp/runner/internal/machine"
	"github.com/xp/xp/runner/internal/plan"
)

// LoadAll reads and checks several specs, before any of them runs. It puts each after those whose results it reads.
// The error joins a *SpecError for each spec that has mistakes, and the others are returned beside it.
func LoadAll(paths []string, options Options) ([]*Experiment, error) {
	var loaded []*Experiment
	var problems []error
	named := map[string]*Experiment{}
	for _, path := range paths {
		x, err := load(path, options)
		if _, onlyMissing := plan.MissingLocations(err); err != nil && !onlyMissing {
			problems = append(problems, err)
			continue
		}
		x.missing = err
		name := strings.ToLower(x.Name()) // some file systems ignore case
		other := named[name]
		switch {
		case other == nil:
			named[name] = x
			loaded = append(loaded, x)
		case !machine.SameFile(other.Path(), path):
			const message = "%s and %s are both called %s; give one of them another `name`"
			problems = append(problems, &SpecError{Err: fmt.Errorf(message, other.Path(), path, x.Name())})
		}
	}
	var valid []*Experiment
	for _, x := range loaded {
		if err := x.findProducers(loaded); err != nil {
			problems = append(problems, err)
		} else {
			valid = append(valid, x)
		}
	}
	ordered, err := inOrder(valid)
	return ordered, errors.Join(append(problems, err)...)
}

// findProducers fills in x.after. A path that is missing stays a mistake unless one of the others may write it.
func (x *Experiment) findProducers(all []*Experiment) error {
	addProducers := func(location string) (found bool) {
		for _, other := range all {
			if other != x && other.mayWrite(location) {
				x.after = append(x.after, other)
				found = true
			}
		}
		return found
	}
	missing, _ := plan.MissingLocations(x.missing)
	for _, location := range missing {
		if !addProducers(location) {
			return x.missing
		}
	}
	for _, path := range x.plan.Paths() {
		addProducers(path.Location)
	}
	return nil
}

// mayWrite reports whether a run of the experiment may change what is at an absolute location.
func (x *Experiment) mayWrite(location string) bool {
	relative, err := filepath.Rel(filepath.Join(x.resultsFolder, x.Name()), location)
	return location == x.resultsFolder || err == nil && filepath.IsLocal(relative)
}

// inOrder puts each experiment after those that it reads, and otherwise keeps their order.
func inOrder(all []*Experiment) (ordered []*Experiment, err error) {
	var trail []*Experiment
	var visit func(x *Experiment)
	visit = func(x *Experiment) {
		if slices.Contains(ordered, x) || !slices.Contains(all, x) {
			return
		}
		if slices.Contains(trail, x) {
			const message = "%s and %s read each other's results, so neither can go first; run them in separate calls"
			err = &SpecError{Err: fmt.Errorf(message, x.Path(), trail[len(trail)-1].Path())}
			return
		}
		trail = append(trail, x)
		for _, producer := range x.after {
			visit(producer)
		}
		trail = trail[:len(trail)-1]
		ordered = append(ordered, x)
	}
	for _, x := range all {
		visit(x)
	}
	return ordered, err
}

// reload reads the spec again if it reads other specs' results, which have been written since it was checked.
func (x *Experiment) reload() error {
	if x.after == nil {
		return nil
	}
	fresh, err := Load(x.Path(), x.options)
	if err == nil {
		*x = *fresh
	}
	return err
}
