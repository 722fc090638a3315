package runner

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"github.com/xp/xp/runner/internal/cache"
	"github.com/xp/xp/runner/internal/compare"
	"github.com/xp/xp/runner/internal/diag"
	"github.com/xp/xp/runner/internal/engine"
	"github.com/xp/xp/runner/internal/results"
)

// Forecast is what a run would do.
type Forecast struct {
	Manifest *Manifest // as far as the cache can tell
	Stages   []*compare.Outlook
	UpToDate bool // the latest version holds these very results
}

// Forecast says which stages would run and why, without running any.
func (x *Experiment) Forecast(ctx context.Context) (*Forecast, error) {
	forecast := new(Forecast)
	err := x.dryRun(func(e *engine.Engine, c *cache.Cache) error {
		return e.Execute(ctx, func(m *Manifest) error {
			last, _ := x.series.Latest().Manifest() // without one there are no reasons to give
			forecast.Manifest, forecast.Stages = m, compare.Forecast(last, m, x.options.Force)
			forecast.UpToDate = x.heldResults(c)[0].digest == m.Digest
			return nil
		})
	})
	return forecast, err
}

// Verification is what became of checking a version.
type Verification struct {
	Results     string        `json:"results"`
	Files       int           `json:"files"`
	Damage      []string      `json:"damage"`       // files of the version that are not as they were written
	ChangedData []string      `json:"changed_data"` // data that is not what the version read
	Rerun       *compare.Diff `json:"rerun"`        // nil if the above kept it from running
	Failures    []Failure     `json:"-"`
}

// OK reports whether the version is whole and came out the same again.
func (v *Verification) OK() bool {
	return len(v.Damage)+len(v.ChangedData) == 0 && v.Rerun != nil && v.Rerun.Empty()
}

// Verify checks a version's files and data against their hashes, runs its own spec and files again
// with an empty cache, and compares the outputs. Of the options it uses Stages, Jobs and Watch.
func Verify(ctx context.Context, folder string, options Options) (*Verification, error) {
	version := results.Version(folder)
	m, err := version.Manifest()
	if err != nil {
		return nil, err
	}
	v := &Verification{Results: folder, Files: len(m.Files) + 1, Damage: append([]string{}, version.Damage(m)...), ChangedData: []string{}}
	for _, path := range m.Paths {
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
	defer os.RemoveAll(temporary)
	options = Options{Stages: options.Stages, Jobs: options.Jobs, Watch: options.Watch, Cache: filepath.Join(temporary, "cache"), Results: filepath.Join(temporary, "results")}
	x, err := Load(version.Path(results.SpecFile), options)
	if err != nil {
		return nil, errors.New("the version's spec does not run here: " + diag.Sentence(err))
	}
	err = x.dryRun(func(e *engine.Engine, _ *cache.Cache) error {
		changed, err := e.ChangedPaths(m.Paths)
		v.ChangedData = append(v.ChangedData, changed...)
		return err
	})
	if err != nil || len(v.ChangedData) > 0 {
		return v, err
	}
	outcome, err := x.Run(ctx)
	if err != nil {
		return nil, err
	}
	v.Failures = outcome.Failures
	if v.Rerun, err = compare.Versions(version, results.Version(outcome.Folder)); err != nil {
		return nil, err
	}
	v.Rerun.After = "" // it is about to be removed
	return v, nil
}
