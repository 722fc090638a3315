package runner

import (
	"fmt"
	"iter"
	"path/filepath"
	"strings"

	"github.com/xp/xp/runner/diff"
	"github.com/xp/xp/runner/internal/compare"
	"github.com/xp/xp/runner/internal/results"
	"github.com/xp/xp/runner/internal/spec"
	"github.com/xp/xp/stages"
)

// Status is how a point, or a whole run, ended.
type Status string

const (
	OK     Status = "ok"
	Unmet  Status = "unmet"  // everything ran, and an expectation is false
	Failed Status = "failed" // a stage, a metric or a finding has an error
)

// Results are the points and findings of a run, or of a version.
type Results struct {
	Name   string // the spec's
	Title  string
	Folder string // the version that holds them
	Status Status

	PointCount   int
	FailedPoints int
	Swept        []string // the parameters that the sweep sets
	Findings     stages.Labelled[any]
	Best         *Best // nil unless the sweep has minimize or maximize, and a setting has a value
	Expectations Tally
	// Notes is what a reader should know besides the errors.
	Notes []string

	manifest *results.Manifest
}

// Tally counts expectations, at all points.
type Tally struct {
	Met, Unmet, Skipped int
}

// Point is one point of a sweep, or the summary.
type Point struct {
	Index   int    // from 0; −1 for the summary
	Label   string // such as size=8,seed=1
	Status  Status
	Params  stages.Labelled[any] // the swept ones first
	Metrics stages.Labelled[any] // the summary's are the findings
	Errors  []string             // each begins with the name of a stage or metric
	Unmet   []string             // the expectations that are false, with the values that they read
	Seconds float64              // that its stages took, when they were computed
	// Files has the paths within Results.Folder of each saved output, by "stage.output".
	Files map[string][]string
}

// OK reports whether every stage ran and every expectation held.
func (r *Results) OK() bool { return r.Status == OK }

// Points yields the points in the sweep's order. They are read one at a time, so there may be any number.
func (r *Results) Points() iter.Seq[Point] {
	return func(yield func(Point) bool) {
		for point := range r.manifest.Points() {
			if !yield(pointOf(point)) {
				return
			}
		}
	}
}

// Point returns one point. It panics if there is none with that index.
func (r *Results) Point(index int) Point { return pointOf(r.manifest.Point(index)) }

// Summary returns the summary, if the spec has one.
func (r *Results) Summary() (summary Point, found bool) {
	if r.manifest.Summary == nil {
		return Point{}, false
	}
	return pointOf(r.manifest.Summary), true
}

// SharedParams returns the parameters that have one value at all points.
func (r *Results) SharedParams() stages.Labelled[any] {
	return stages.Labelled[any](r.manifest.SharedParams())
}

// Table returns a row for each point, as metrics.csv has it.
func (r *Results) Table() *stages.Table { return r.manifest.Table() }

func resultsOf(m *results.Manifest, overview *results.Overview) Results {
	r := Results{
		Name:         m.Name,
		Title:        m.Title,
		Status:       Status(m.Status),
		PointCount:   m.PointCount,
		FailedPoints: overview.FailedPoints,
		Swept:        m.Swept,
		Expectations: Tally{overview.Verdicts[results.Met], overview.Verdicts[results.NotMet], overview.Verdicts[results.Skipped]},
		Notes:        overview.Notes,
		Best:         bestOf(m.Best),
		manifest:     m,
	}
	if m.Summary != nil {
		r.Findings = stages.Labelled[any](m.Summary.Metrics)
	}
	return r
}

func pointOf(record *results.Point) Point {
	point := Point{
		Index:   record.Index,
		Label:   record.Label,
		Status:  Status(record.Status),
		Params:  stages.Labelled[any](record.Params),
		Metrics: stages.Labelled[any](record.Metrics),
		Seconds: record.Seconds(),
		Files:   map[string][]string{},
	}
	for _, failure := range record.Failures {
		point.Errors = append(point.Errors, failure.String())
	}
	for _, expectation := range record.Expectations {
		if expectation.Verdict == results.NotMet {
			point.Unmet = append(point.Unmet, fmt.Sprintf("%s (%s)", expectation.Text, expectation.Detail))
		}
	}
	for _, step := range record.Steps {
		for _, file := range step.Files {
			if file.Output != "" {
				name := step.Stage + "." + file.Output
				point.Files[name] = append(point.Files[name], file.Path)
			}
		}
	}
	return point
}

// Version is one version in a results folder.
type Version struct {
	Name   string // such as square-regions@v2
	Folder string
}

// Versions lists the versions in a results folder, oldest first: those of the named specs, or else all.
// A name with @ stands for that one version.
func Versions(folder string, names ...string) ([]Version, error) {
	if len(names) == 0 {
		names = results.Names(folder)
	}
	var all []Version
	for _, name := range names {
		if strings.Contains(nameFor(name), "@") {
			version, err := FindVersion(folder, name)
			if err != nil {
				return nil, err
			}
			all = append(all, version)
			continue
		}
		series, err := results.FindSeries(folder, nameFor(name))
		if err != nil {
			return nil, &SpecError{Err: err}
		}
		for _, version := range series.Versions() {
			all = append(all, Version{version.Name(), string(version)})
		}
	}
	return all, nil
}

// FindVersion returns the version that a user means by NAME, NAME@v2, NAME@TAG, NAME@latest, or the path of a
// version's folder. A spec's file may stand for its NAME.
func FindVersion(folder, reference string) (Version, error) {
	version, err := results.Find(folder, nameFor(reference))
	if err != nil {
		return Version{}, &SpecError{Err: err}
	}
	return Version{version.Name(), string(version)}, nil
}

// nameFor replaces a spec's file, in a reference to a version, by the spec's name.
func nameFor(reference string) string {
	file, which, _ := strings.Cut(reference, "@")
	if extension := filepath.Ext(file); extension == ".yaml" || extension == ".yml" {
		if name, err := spec.NameOf(file); err == nil {
			return strings.TrimSuffix(name+"@"+which, "@")
		}
	}
	return reference
}

// OpenVersion reads a version's results.
func OpenVersion(version Version) (*Results, error) {
	m, err := results.Version(version.Folder).Manifest()
	if err != nil {
		return nil, err
	}
	opened := resultsOf(m, m.Overview(nil))
	opened.Folder = version.Folder
	return &opened, nil
}

// Compare says how two versions differ, and which stages caused it.
func Compare(before, after Version) (*diff.Diff, error) {
	return compare.Versions(results.Version(before.Folder), results.Version(after.Folder), 0)
}
