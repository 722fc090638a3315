package runner

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/xp/xp/runner/internal/cache"
	"github.com/xp/xp/runner/internal/digest"
	"github.com/xp/xp/runner/internal/engine"
	"github.com/xp/xp/runner/internal/machine"
	"github.com/xp/xp/runner/internal/report"
	"github.com/xp/xp/runner/internal/results"
	"github.com/xp/xp/runner/internal/spec"
	"github.com/xp/xp/stages"
)

// held is a version that a run may repeat, with its digest if it is intact.
type held struct {
	version results.Version
	digest  digest.Hash
}

// heldResults returns the latest version and, for a scratch run, the scratch one.
func (x *Experiment) heldResults(c *cache.Cache) []held {
	found := []held{{version: x.series.Latest()}}
	if x.options.Scratch {
		found = append(found, held{version: x.series.Scratch()})
	}
	for i := range found {
		if digest, intact := found[i].version.Intact(c); intact {
			found[i].digest = digest
		}
	}
	return found
}

// commit writes the outcome's version, unless one that is held has the same digest.
func (x *Experiment) commit(ctx context.Context, e *engine.Engine, c *cache.Cache, previous []held, outcome *Outcome) error {
	m := outcome.Manifest
	repeats := func() bool {
		if previous[0].version != x.series.Latest() { // another process has added one meanwhile
			previous = x.heldResults(c)
		}
		i := slices.IndexFunc(previous, func(h held) bool { return h.digest == m.Digest })
		if i >= 0 {
			outcome.Folder = string(previous[i].version)
		}
		if i == 0 {
			x.series.Link() // a process may have been killed just before it did this
		}
		return i >= 0
	}
	if repeats() {
		return nil
	}
	git := make(chan *results.Git, 1)
	go func() { git <- results.GitState(ctx, filepath.Dir(x.source)) }()
	_, _ = c.Scratch() // takes out a lease on the values to be copied; a cache that cannot be written has no gc either
	draft, err := x.series.Begin(ctx)
	if err != nil {
		return err
	}
	defer draft.Close()
	if err := x.checkOwner(); err != nil || repeats() {
		return err
	}
	if err := e.Export(ctx, m, draft); err != nil {
		return err
	}
	m.XP, m.Go, m.Platform, m.Git = machine.Version(), runtime.Version(), runtime.GOOS+"/"+runtime.GOARCH, <-git
	m.Source = locationFrom(draft.Folder, x.source)
	for i, path := range m.Paths {
		if !filepath.IsAbs(path.Written) {
			m.Paths[i].Location = locationFrom(draft.Folder, path.Location)
		}
	}
	if err := x.addOwnFiles(e, m, draft); err != nil {
		return err
	}
	version, err := draft.Finish(m, x.options.Scratch)
	outcome.Folder, outcome.Written = string(version), true
	return err
}

// addOwnFiles writes what every version has, besides its manifest.
func (x *Experiment) addOwnFiles(e *engine.Engine, m *Manifest, draft *results.Draft) error {
	for _, file := range []struct {
		name  string
		write func(io.Writer) error
	}{
		{results.SpecFile, x.plan.Spec.WriteYAML},
		{results.MetricsFile, m.Table().WriteSpreadsheet},
		{results.ReportFile, report.Source{Manifest: m, Spec: x.plan.Spec.WriteYAML, Value: e.Value}.Write},
	} {
		if err := draft.Add(file.name, stages.Part{Write: file.write}); err != nil {
			return err
		}
	}
	return nil
}

// locationFrom writes an absolute path as seen from a version, so that a project can move with its results.
func locationFrom(version results.Version, location string) string {
	if folder, err := filepath.Abs(string(version)); err == nil {
		if relative, err := filepath.Rel(folder, location); err == nil {
			location = relative
		}
	}
	return filepath.ToSlash(location)
}

// checkOwner refuses to add to the versions of another spec that has the same name. A spec that has moved, or an
// exact copy, is the same spec.
func (x *Experiment) checkOwner() error {
	latest, s := x.series.Latest(), x.plan.Spec
	header, err := latest.Header()
	if latest == "" || err != nil || header.SpecHash == digest.Sum(s.Canonical()) {
		return nil
	}
	owner := latest.Path(header.Source)
	theirs, gone := os.Stat(owner)
	ours, _ := os.Stat(x.source)
	if name, _ := spec.NameOf(owner); gone != nil || os.SameFile(theirs, ours) || name != s.Name {
		return nil
	}
	return &SpecError{Err: fmt.Errorf("%s holds the results of %s, and %s has the same name; give one of them another `name`, or use --results", x.series, owner, s.Path)}
}
