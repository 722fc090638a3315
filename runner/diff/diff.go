// Package diff describes how two versions of an experiment's results differ. runner.Compare makes a Diff.
// An Outlook is the like for a run that is still to come.
package diff

import (
	"fmt"
	"strings"

	"github.com/xp/xp/runner/internal/eval"
	"github.com/xp/xp/runner/internal/results"
)

// Diff is how one version differs from another.
type Diff struct {
	Before   string `json:"before"` // the versions' folders
	After    string `json:"after,omitempty"`
	SameSpec bool   `json:"same_spec"`

	Params        []Change `json:"params"` // those that changed alike at every point
	PointsAdded   []string `json:"points_added"`
	PointsRemoved []string `json:"points_removed"`
	Causes        []*Cause `json:"causes"`
	Points        []Point  `json:"points"`

	// Accepted says which results of the later version were taken over with `xp accept`, and in spite of what.
	Accepted []string `json:"accepted,omitempty"`
	// Uncompared names the outputs whose bytes differ, and that a tolerance cannot be applied to.
	Uncompared []string `json:"uncompared,omitempty"`
}

// Empty reports whether the versions have the same points, outputs and metrics.
func (d *Diff) Empty() bool {
	return len(d.Params)+len(d.PointsAdded)+len(d.PointsRemoved)+len(d.Points) == 0
}

// Cause is a stage whose outputs differ although those of the stages that it needs do not.
type Cause struct {
	Stage   string   `json:"stage"`
	Reasons []string `json:"reasons"`
	Points  int      `json:"points"`
}

// Point is what differs at one point, or in the summary.
type Point struct {
	Point   string   `json:"point"`
	Changes []Change `json:"changes"` // parameters, metrics and status
	Outputs []Output `json:"outputs"`
}

// Output is one output that differs.
type Output struct {
	Output string   `json:"output"` // stage.output
	Type   string   `json:"type"`
	Change string   `json:"change"`          // added, removed or changed
	Value  *Change  `json:"value,omitempty"` // of a number, text or truth value
	Files  []string `json:"files,omitempty"` // the saved files that differ
	Rows   *Table   `json:"rows,omitempty"`
}

// Table is the rows that only one of two tables has.
type Table struct {
	Columns      []string `json:"columns"`
	ColumnsWere  []string `json:"columns_were,omitempty"`
	RemovedCount int      `json:"removed_count"`
	AddedCount   int      `json:"added_count"`
	Removed      []Row    `json:"removed"` // the first of them
	Added        []Row    `json:"added"`
}

// Row is a table's row, with its position from 0.
type Row struct {
	Index int      `json:"index"`
	Cells []string `json:"cells"`
}

// Change is one named value, before and after. A value that is absent is nil.
type Change struct {
	Name          string
	Before, After any
}

// MarshalJSON writes NaN and the infinities as text.
func (c Change) MarshalJSON() ([]byte, error) {
	return results.Pairs[any]{
		{Label: "name", Value: c.Name},
		{Label: "before", Value: c.Before},
		{Label: "after", Value: c.After},
	}.MarshalJSON()
}

// String writes "beam 10 → 20", or only the name where the values are too long to read.
func (c Change) String() string {
	const longest = 44
	before, after := show(rounded(c.Before)), show(rounded(c.After))
	if before == after {
		before, after = show(c.Before), show(c.After)
	}
	if len(before) > longest || len(after) > longest {
		return c.Name + " changed"
	}
	return fmt.Sprintf("%s %s → %s", c.Name, before, after)
}

// rounded hides a float's last digits, which are mostly noise.
func rounded(value any) any {
	if number, isFloat := value.(float64); isFloat {
		return eval.Rounded(number, 11)
	}
	return value
}

func show(value any) string {
	if value == nil {
		return "(none)"
	}
	text, _ := value.(string)
	if text != "" && !strings.ContainsFunc(text, func(r rune) bool { return r <= ' ' }) {
		return text
	}
	return eval.Canonical(value)
}
