package runner

import (
	"context"
	"fmt"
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
)

// versionWriter adds a run's results to the spec's versions.
type versionWriter struct {
	experiment *Experiment
	engine     *engine.Engine
	cache      *cache.Cache
	repeats    *repeatFinder
}

func (x *Experiment) newVersionWriter(e *engine.Engine, c *cache.Cache) *versionWriter {
	return &versionWriter{experiment: x, engine: e, cache: c, repeats: x.newRepeatFinder(e, c)}
}

// wait returns once the writer has stopped using the cache.
func (w *versionWriter) wait() { w.repeats.wait() }

// write returns the version that holds the results, and whether it had to be written.
func (w *versionWriter) write(ctx context.Context, m *results.Manifest) (folder string, written bool, err error) {
	x := w.experiment
	if version := w.repeats.find(m.Digest); version != "" {
		return string(version), false, nil
	}
	git := make(chan *results.Git, 1)
	go func() { git <- results.GitState(ctx, filepath.Dir(x.source), x.ownFiles()) }()
	// Scratch takes out the lease that protects the values from gc. A cache that cannot be written has no gc either.
	_, _ = w.cache.Scratch()
	draft, err := x.series.Begin(ctx)
	if err != nil {
		return "", false, err
	}
	defer draft.Close()
	// Now that no other process can add a version, look once more.
	if err := x.checkOwner(); err != nil {
		return "", false, err
	}
	if version := w.repeats.find(m.Digest); version != "" {
		return string(version), false, nil
	}
	if err := w.engine.Save(ctx, draft); err != nil {
		return "", false, err
	}
	x.addProvenance(&m.Header, draft.Folder, <-git)
	if err := w.addOwnFiles(m, draft); err != nil {
		return "", false, err
	}
	version, err := draft.Finish(m, x.options.Scratch)
	return string(version), true, err
}

// ownFiles returns the absolute paths of the spec, those that it extends, and its commands' files.
func (x *Experiment) ownFiles() []string {
	files := slices.Clone(x.plan.Spec.Files)
	for _, path := range x.plan.KeptPaths() {
		if !path.Folder {
			files = append(files, path.Location)
		}
		for _, file := range path.Files {
			files = append(files, path.Locate(file))
		}
	}
	slices.Sort(files)
	return files
}

func (x *Experiment) addProvenance(header *results.Header, version results.Version, git *results.Git) {
	header.XP = machine.Version()
	header.Go = runtime.Version()
	header.Platform = runtime.GOOS + "/" + runtime.GOARCH
	header.Git = git
	header.Source = locationFrom(version, x.source)
	for i, path := range header.Paths {
		if !filepath.IsAbs(path.Written) {
			header.Paths[i].Location = locationFrom(version, path.Location)
		}
	}
}

// addOwnFiles writes what every version has, besides its manifest.
func (w *versionWriter) addOwnFiles(m *results.Manifest, draft *results.Draft) error {
	writeSpec := w.experiment.plan.Spec.WriteYAML
	if err := draft.AddOwn(results.SpecFile, results.Written(writeSpec)); err != nil {
		return err
	}
	if err := draft.AddOwn(results.MetricsFile, results.Written(m.Table().WriteSpreadsheet)); err != nil {
		return err
	}
	source := report.Source{Manifest: m, Spec: writeSpec, Value: w.engine.Value, Folder: string(draft.Folder)}
	return draft.AddOwn(results.ReportFile, results.Written(source.Write))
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
	s := x.plan.Spec
	latest := x.series.Latest()
	specHash, owner, err := latest.Owner()
	if latest == "" || err != nil || specHash == digest.Sum(s.Canonical()) {
		return nil
	}
	if _, err := os.Stat(owner); err != nil || machine.SameFile(owner, x.source) {
		return nil
	}
	if name, err := spec.NameOf(owner); err != nil || name != s.Name {
		return nil
	}
	const message = "%s holds the results of %s, and %s has the same name; " +
		"give one of them another `name`, or use --results"
	return &SpecError{Err: fmt.Errorf(message, x.series, owner, s.Path)}
}
