package runner

import (
	"fmt"
	"iter"

	"github.com/xp/xp/runner/internal/results"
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
		Expectations: Tally{
			Met:     overview.Verdicts[results.Met],
			Unmet:   overview.Verdicts[results.NotMet],
			Skipped: overview.Verdicts[results.Skipped],
		},
		Notes:    overview.Notes,
		Best:     bestOf(m.Best),
		manifest: m,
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
