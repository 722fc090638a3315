// Package results writes and reads results folders.
//
// A version is built under a hidden name, flushed to disk and renamed, so it appears whole or not at all, and it never
// changes afterwards. Its manifest has the hash of every other file in it, and a checksum of its own.
package results

import (
	"cmp"
	"iter"
	"time"

	"github.com/xp/xp/runner/internal/digest"
)

// Format is the version of the results format. Every later xp reads every earlier format.
const Format = 1

// Encoding numbers the way in which values are turned into bytes to be hashed. The hashes of outputs can be compared
// only between manifests that have the same one.
const Encoding = 1

// The files that a version has besides its stages'. No stage can have these names, since they hold a dot.
const (
	ManifestFile = "manifest.json"
	SpecFile     = "spec.yaml"
	MetricsFile  = "metrics.csv"
	ReportFile   = "report.html"
	RecipesFile  = "recipes.txt"
	readsFolder  = "reads.d"
)

// ReadsFile returns the name, within a version, of the set of reads with that hash.
func ReadsFile(set digest.Hash) string { return readsFolder + "/" + set.String()[:32] + ".txt" }

// Manifest is all that is known of one run of a spec. When its points are many, they are encoded and moved to a
// temporary file. So a sweep of any size takes little memory, and points are read one at a time.
//
// A point that has been Put must not change, and neither must its computations, which other points may share.
// To change one, Put a Copy.
type Manifest struct {
	Header
	Summary *Point // its metrics are the findings; nil if the spec has no summary

	// SomeStagesOnly means that it is from a run with --only. Such a manifest is never written.
	SomeStagesOnly bool

	records records
}

// NewManifest returns a manifest without points.
func NewManifest(header Header) *Manifest {
	header.PointCount = 0
	return &Manifest{Header: header}
}

// Put records a point under its Index, in place of any that was there. Several goroutines may call it.
func (m *Manifest) Put(point *Point) {
	if point.Index == InSummary {
		m.Summary = point
		return
	}
	m.records.put(point, &m.PointCount)
}

// Forget removes a point's record.
func (m *Manifest) Forget(index int) { m.records.forget(index) }

// Point returns one point, or nil if it has not been Put.
func (m *Manifest) Point(index int) *Point {
	if index == InSummary {
		return m.Summary
	}
	return m.records.get(index)
}

// Has reports whether a point has been Put.
func (m *Manifest) Has(index int) bool { return m.records.has(index) }

// Points yields each point that has been Put, in the sweep's order.
func (m *Manifest) Points() iter.Seq[*Point] { return m.records.all(m.records.codec.codePoint) }

// BriefPoints is Points for code that does not look at their Steps, which it may leave out. That is much quicker.
func (m *Manifest) BriefPoints() iter.Seq[*Point] { return m.records.all(codeWithoutSteps) }

// AllPoints yields the points, and then the summary.
func (m *Manifest) AllPoints() iter.Seq[*Point] {
	return func(yield func(*Point) bool) {
		for point := range m.Points() {
			if !yield(point) {
				return
			}
		}
		if m.Summary != nil {
			yield(m.Summary)
		}
	}
}

// Folder returns the folder, within the version, that holds a point's stages.
func (m *Manifest) Folder(point *Point) string {
	switch {
	case point.Index == InSummary:
		return "summary"
	case len(m.Swept) == 0:
		return "."
	}
	return "points/" + point.Label
}

// Header is the part of a manifest that can be read without its points.
type Header struct {
	Format      int       `json:"format"`
	Encoding    int       `json:"encoding,omitempty"`
	Name        string    `json:"name"`
	Title       string    `json:"title,omitempty"`
	Description string    `json:"description,omitempty"`
	Status      Status    `json:"status"`
	Created     time.Time `json:"created"`
	Seconds     float64   `json:"seconds"`
	XP          string    `json:"xp"`
	Go          string    `json:"go"`
	Platform    string    `json:"platform"`
	Git         *Git      `json:"git,omitempty"`
	Source      string    `json:"source"` // the spec's file, from the version's folder
	Overrides   []string  `json:"overrides,omitempty"`

	// SpecHash is that of the complete spec, whatever its comments and the order of its settings.
	SpecHash digest.Hash `json:"spec_hash"`
	// Digest covers the spec, its files and all outputs. Equal digests mean equal results.
	Digest digest.Hash `json:"digest"`

	PointCount    int      `json:"point_count"`
	Swept         []string `json:"swept,omitempty"`
	Replicates    []string `json:"replicates,omitempty"` // the swept parameters that only repeat a setting
	AllowFailures int      `json:"allow_failures,omitempty"`
	Goal          *Goal    `json:"goal,omitempty"`
	Best          *Best    `json:"best,omitempty"` // nil if there is no Goal, or no setting has a value for it
	Stages        []Stage  `json:"stages"`
	Paths         []Path   `json:"paths,omitempty"`
	// Headline has the findings or, if there are none, the best value or the metrics of a run without a sweep.
	Headline Pairs[any] `json:"headline,omitempty"`
	// Large has one copy of each large file, which later versions may share.
	Large []LargeFile `json:"large,omitempty"`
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

// StatusTally works out the status of a sweep from those of its points and its summary.
type StatusTally struct {
	Allowed      int // so many points may fail
	FailedPoints int

	others Status
}

// Add counts a point, or the summary.
func (t *StatusTally) Add(point *Point) {
	if point.Status == Failed && point.Index != InSummary {
		t.FailedPoints++
	} else {
		t.others = t.others.Worse(point.Status)
	}
}

// Status returns that of the whole.
func (t *StatusTally) Status() Status {
	if t.FailedPoints > t.Allowed {
		return Failed
	}
	return cmp.Or(t.others, OK)
}

// Stage is a node of the spec's graph.
type Stage struct {
	Name      string   `json:"name"`
	Use       string   `json:"use"`
	InSummary bool     `json:"in_summary,omitempty"`
	Needs     []string `json:"needs,omitempty"` // at any point; "sweep" is the table of all points
	Inner     []Stage  `json:"inner,omitempty"` // of a stage that is a spec, with names such as cv.fit
}

// Path is a file, folder or glob that a stage read.
type Path struct {
	Stage    string      `json:"stage"`
	Written  string      `json:"written"`
	Location string      `json:"location"`       // from the version's folder, or absolute
	Copy     string      `json:"copy,omitempty"` // within the version
	Hash     digest.Hash `json:"hash"`
}

// LargeFile is a file of a version that is worth sharing with others.
type LargeFile struct {
	Path       string      `json:"path"`
	Hash       digest.Hash `json:"hash"`
	Executable bool        `json:"executable,omitempty"`
}
