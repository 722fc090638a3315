package runner

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"github.com/xp/xp/runner/diff"
	"github.com/xp/xp/runner/internal/cache"
	"github.com/xp/xp/runner/internal/compare"
	"github.com/xp/xp/runner/internal/diag"
	"github.com/xp/xp/runner/internal/engine"
	"github.com/xp/xp/runner/internal/results"
	"github.com/xp/xp/stages/driver"
)

// Verification is what became of checking a version.
type Verification struct {
	Results     string     `json:"results"`
	Status      Status     `json:"status"` // the version's own
	Files       int        `json:"files"`
	Damage      []string   `json:"damage"`       // files of the version that are not as they were written
	ChangedData []string   `json:"changed_data"` // data that is not what the version read
	Rerun       *diff.Diff `json:"rerun"`        // nil if the above kept it from running
	Failures    []Failure  `json:"-"`            // of the run
}

// Repeats reports whether the version is whole, and came out the same again.
func (v *Verification) Repeats() bool {
	return len(v.Damage)+len(v.ChangedData) == 0 && v.Rerun != nil && v.Rerun.Empty()
}

// OK reports whether the version Repeats, and is not one of a run that failed.
func (v *Verification) OK() bool { return v.Repeats() && v.Status != Failed }

// Verify checks a version's files and data against their hashes, runs its own spec and files again with an empty
// cache, and compares the outputs. Numbers may differ by the relative tolerance. If that is 0, every byte must be
// the same. Of the options it uses Stages, Jobs and Watch.
func Verify(ctx context.Context, folder string, tolerance float64, options Options) (*Verification, error) {
	version := results.Version(folder)
	v := &Verification{Results: folder, Damage: []string{}, ChangedData: []string{}}
	header, err := version.Header()
	if err != nil {
		return nil, err
	}
	v.Status = Status(header.Status)
	files, damage := version.Damage()
	v.Files = files
	v.Damage = append(v.Damage, damage...)
	for _, path := range header.Paths {
		if _, err := os.Stat(version.Path(path.Location)); path.Copy == "" && err != nil {
			v.ChangedData = append(v.ChangedData, path.Written+" is missing")
		}
	}
	if len(v.Damage)+len(v.ChangedData) > 0 {
		return v, nil
	}

	temporary, err := os.MkdirTemp("", "xp-verify-")
	if err != nil {
		return nil, err
	}
	defer driver.RemoveAll(temporary)
	x, err := Load(version.Path(results.SpecFile), Options{
		Stages:  options.Stages,
		Jobs:    options.Jobs,
		Watch:   options.Watch,
		Cache:   filepath.Join(temporary, "cache"),
		Results: filepath.Join(temporary, "results"),
	})
	if err != nil {
		return nil, errors.New("the version's spec does not run here: " + diag.Sentence(err))
	}
	x.disposableCache = true
	changed, err := x.changedPaths(header.Paths)
	v.ChangedData = append(v.ChangedData, changed...)
	if err != nil || len(changed) > 0 {
		return v, err
	}
	return v, v.rerun(ctx, x, tolerance)
}

func (x *Experiment) changedPaths(recorded []results.Path) ([]string, error) {
	c, err := cache.Open(x.options.Cache)
	if err != nil {
		return nil, err
	}
	defer c.Close()
	e, err := x.engine(c, x.engineOptions(engine.Dry{}))
	if err != nil {
		return nil, err
	}
	return e.ChangedPaths(recorded), nil
}

func (v *Verification) rerun(ctx context.Context, x *Experiment, tolerance float64) error {
	outcome, err := x.Run(ctx)
	if err != nil {
		return err
	}
	// What the run leaves is about to be removed, so nothing may point to it.
	for _, failure := range outcome.Failures {
		failure.Folder = ""
		v.Failures = append(v.Failures, failure)
	}
	v.Rerun, err = compare.Versions(results.Version(v.Results), results.Version(outcome.Folder), tolerance)
	if err == nil {
		v.Rerun.After = ""
	}
	return err
}
