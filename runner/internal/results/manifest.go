// Package results writes and reads results folders.
//
// A version is built under a hidden name, flushed to disk and renamed, so it appears whole or not at all, and it never
// changes afterwards. Its manifest has the hash of every other file in it, and a checksum of its own.
package results

import (
	"reflect"
	"slices"
	"time"

	"github.com/xp/xp/runner/internal/digest"
	"github.com/xp/xp/stages"
)

// Format is the version of the results format. Every later xp reads every earlier format.
const Format = 1

// The files that every version has.
const (
	ManifestFile = "manifest.json"
	SpecFile     = "spec.yaml"
	MetricsFile  = "metrics.csv"
	ReportFile   = "report.html"
)

// Manifest is all that is known of one run of a spec.
type Manifest struct {
	Header
	Files   Pairs[digest.Hash] `json:"files,omitempty"` // every file but the manifest, by its path with forward slashes
	Points  []*Point           `json:"points,omitempty"`
	Summary *Point             `json:"summary,omitempty"` // its metrics are the findings
	Runs    []*Run             `json:"runs,omitempty"`
}

// Header is the part of a manifest whose size does not depend on the number of points.
type Header struct {
	Format      int         `json:"format"`
	Name        string      `json:"name"`
	Title       string      `json:"title,omitempty"`
	Description string      `json:"description,omitempty"`
	Status      Status      `json:"status"`
	Created     time.Time   `json:"created"`
	Seconds     float64     `json:"seconds"`
	XP          string      `json:"xp"`
	Go          string      `json:"go"`
	Platform    string      `json:"platform"`
	Git         *Git        `json:"git,omitempty"`
	Source      string      `json:"source"` // the spec's file, from the version's folder
	Overrides   []string    `json:"overrides,omitempty"`
	SpecHash    digest.Hash `json:"spec_hash"` // of the complete spec, whatever its comments and the order of its settings
	Digest      digest.Hash `json:"digest"`    // of the spec, its files and all outputs: equal digests mean equal results
	PointCount  int         `json:"point_count"`
	Swept       []string    `json:"swept,omitempty"`
	Stages      []Stage     `json:"stages"`
	Paths       []Path      `json:"paths,omitempty"`
}

// Git says which commit the spec came from.
type Git struct {
	Commit string `json:"commit"`
	Dirty  bool   `json:"dirty"`
}

// Status is how a point, or a whole run, ended.
type Status string

const (
	OK     Status = "ok"
	Unmet  Status = "unmet"  // everything ran, and an expectation is false
	Failed Status = "failed" // a stage, a metric or a finding has an error
)

// Worse returns the graver of two statuses.
func (s Status) Worse(other Status) Status {
	if s == Failed || other == OK {
		return s
	}
	return other
}

// Stage is a node of the spec's graph.
type Stage struct {
	Name      string   `json:"name"`
	Use       string   `json:"use"`
	InSummary bool     `json:"in_summary,omitempty"`
	Needs     []string `json:"needs,omitempty"` // at any point; "sweep" is the table of all points
}

// Path is a file, folder or glob that a stage read.
type Path struct {
	Stage    string      `json:"stage"`
	Written  string      `json:"written"`
	Location string      `json:"location"`       // from the version's folder, or absolute
	Copy     string      `json:"copy,omitempty"` // within the version
	Hash     digest.Hash `json:"hash"`
}

// Point is one point of a sweep, or the summary.
type Point struct {
	Label        string        `json:"label,omitempty"`
	Status       Status        `json:"status"`
	Params       Pairs[any]    `json:"params,omitempty"`
	Metrics      Pairs[any]    `json:"metrics,omitempty"` // null where empty
	Expectations []Expectation `json:"expectations,omitempty"`
	Errors       []string      `json:"errors,omitempty"`
	Steps        []Step        `json:"steps"`
}

// Expectation is one line of expect, at one point.
type Expectation struct {
	Text    string  `json:"text"`
	Verdict Verdict `json:"verdict"`
	Detail  string  `json:"detail,omitempty"` // the values that it read, where it is false
}

// Verdict is what became of an expectation.
type Verdict string

const (
	Met     Verdict = "met"
	NotMet  Verdict = "unmet"
	Skipped Verdict = "skipped"
)

// Step is a stage at one point.
type Step struct {
	Stage   string      `json:"stage"`
	Key     digest.Hash `json:"key,omitzero"` // of its Run; zero if it has none
	LeftOut string      `json:"left_out,omitempty"`
	Caption string      `json:"caption,omitempty"`
	Files   []File      `json:"files,omitempty"`

	Saved []string `json:"-"` // the outputs that Files is made from
}

// File is one file of a saved output.
type File struct {
	Output  string `json:"output,omitempty"` // empty for the stage's log
	Member  string `json:"member,omitempty"` // of a figure set
	Caption string `json:"caption,omitempty"`
	Path    string `json:"path"`
}

// Run is one distinct stage key, however many points and stages share it.
type Run struct {
	Key      digest.Hash        `json:"key"`
	Use      string             `json:"use"`
	Identity Pairs[string]      `json:"identity"`
	Settings Pairs[any]         `json:"settings,omitempty"`
	Params   Pairs[any]         `json:"params,omitempty"` // those that its expressions or its script read
	Inputs   Pairs[digest.Hash] `json:"inputs,omitempty"` // and paths, by setting
	Outputs  []Output           `json:"outputs,omitempty"`
	Seconds  float64            `json:"seconds"` // when it was computed, which may be in an earlier run
	Cached   bool               `json:"cached"`
	Notes    []string           `json:"notes,omitempty"`
	Error    string             `json:"error,omitempty"`

	Pending bool `json:"-"` // a dry run would have computed it
}

// BinaryFact labels the identity of a run that is keyed by xp's own code.
const BinaryFact = "xp"

// Output is one value that a run gave.
type Output struct {
	Name  string      `json:"name"`
	Type  string      `json:"type"`
	Hash  digest.Hash `json:"hash"`
	Value Cell        `json:"value,omitzero"` // of a number, text or truth value
}

// AllPoints returns the points and then the summary.
func (m *Manifest) AllPoints() []*Point {
	if m.Summary == nil {
		return m.Points
	}
	return append(slices.Clip(m.Points), m.Summary)
}

// RunsByKey indexes the runs.
func (m *Manifest) RunsByKey() map[digest.Hash]*Run {
	runs := make(map[digest.Hash]*Run, len(m.Runs))
	for _, run := range m.Runs {
		runs[run.Key] = run
	}
	return runs
}

// Folder returns the folder, within the version, that holds a point's stages.
func (m *Manifest) Folder(point *Point) string {
	switch {
	case point == m.Summary:
		return "summary"
	case len(m.Swept) == 0:
		return "."
	}
	return "points/" + point.Label
}

// SharedParams returns the parameters that have one value at all points.
func (m *Manifest) SharedParams() Pairs[any] {
	return slices.DeleteFunc(slices.Clone(m.Points[0].Params), func(param stages.Entry[any]) bool {
		return slices.ContainsFunc(m.Points, func(point *Point) bool {
			value, _ := point.Params.Get(param.Label)
			return !reflect.DeepEqual(value, param.Value)
		})
	})
}

// Step returns the step of that stage, or nil.
func (p *Point) Step(stage string) *Step {
	if i := slices.IndexFunc(p.Steps, func(s Step) bool { return s.Stage == stage }); i >= 0 {
		return &p.Steps[i]
	}
	return nil
}

// Table returns a row for each point: its number, parameters, metrics and status.
func (m *Manifest) Table() *stages.Table {
	names, columns := []string{"point"}, map[string]int{}
	addColumns := func(pairs Pairs[any]) {
		for _, pair := range pairs {
			if columns[pair.Label] == 0 {
				columns[pair.Label], names = len(names), append(names, pair.Label)
			}
		}
	}
	for _, point := range m.Points {
		addColumns(point.Params)
	}
	parameters := len(names)
	for _, point := range m.Points {
		addColumns(point.Metrics)
	}
	rows := make([][]any, len(m.Points))
	for i, point := range m.Points {
		row := make([]any, len(names)+1)
		row[0], row[len(names)] = i, string(point.Status)
		for _, pair := range slices.Concat(point.Params, point.Metrics) {
			row[columns[pair.Label]] = AsCell(pair.Value)
		}
		rows[i] = row
	}
	return stages.NewTable(append(names, "status"), rows).WithParameters(parameters)
}

// AsCell returns plain data as a table can hold it: lists and maps become JSON.
func AsCell(value any) any {
	switch value.(type) {
	case []any, map[string]any:
		return stages.FormatCell(value)
	}
	return value
}
