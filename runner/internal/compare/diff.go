package compare

import (
	"cmp"
	"slices"
	"strings"

	"github.com/xp/xp/runner/internal/results"
)

// Diff is how one version differs from another.
type Diff struct {
	Before        string      `json:"before"`
	After         string      `json:"after,omitempty"`
	SameSpec      bool        `json:"same_spec"`
	Params        []Change    `json:"params"` // those that changed alike at every point
	PointsAdded   []string    `json:"points_added"`
	PointsRemoved []string    `json:"points_removed"`
	Causes        []*Cause    `json:"causes"`
	Points        []PointDiff `json:"points"`
}

// Cause is a stage whose outputs differ although those of the stages that it needs do not.
type Cause struct {
	Stage   string   `json:"stage"`
	Reasons []string `json:"reasons"`
	Points  int      `json:"points"`
}

// PointDiff is what differs at one point, or in the summary.
type PointDiff struct {
	Point   string       `json:"point"`
	Changes []Change     `json:"changes"` // parameters, metrics and status
	Outputs []OutputDiff `json:"outputs"`
}

// OutputDiff is one output that differs.
type OutputDiff struct {
	Output string     `json:"output"` // stage.output
	Type   string     `json:"type"`
	Change string     `json:"change"`          // added, removed or changed
	Value  *Change    `json:"value,omitempty"` // of a number, text or truth value
	Files  []string   `json:"files,omitempty"` // the saved files that differ
	Rows   *TableDiff `json:"rows,omitempty"`
}

// Empty reports whether the versions have the same points, outputs and metrics.
func (d *Diff) Empty() bool {
	return len(d.Params)+len(d.PointsAdded)+len(d.PointsRemoved)+len(d.Points) == 0
}

type differ struct {
	*Diff
	before, after version
	needs         map[string][]string
	anyPoint      map[string]bool // the stages that differ at some point, and "sweep" if the points do
}

// Versions compares two versions.
func Versions(before, after results.Version) (*Diff, error) {
	was, err := before.Manifest()
	if err != nil {
		return nil, err
	}
	is, err := after.Manifest()
	if err != nil {
		return nil, err
	}
	d := differ{
		Diff:   &Diff{Before: string(before), After: string(after), PointsAdded: []string{}, PointsRemoved: []string{}, Causes: []*Cause{}, Points: []PointDiff{}},
		before: newVersion(before, was, is), after: newVersion(after, is, was), needs: map[string][]string{}, anyPoint: map[string]bool{},
	}
	d.SameSpec = d.before.SpecHash == d.after.SpecHash
	for _, stage := range slices.Concat(d.before.Stages, d.after.Stages) {
		d.needs[stage.Name] = stage.Needs
	}
	for _, point := range d.before.Points {
		if d.after.twin(d.before.Manifest, point) == nil {
			d.PointsRemoved = append(d.PointsRemoved, d.before.label(point))
		}
	}
	d.Params = changes(d.before.SharedParams(), d.after.SharedParams())
	if len(was.Points) > 1 || len(is.Points) > 1 { // what only one of them sweeps shows in the points
		d.Params = slices.DeleteFunc(d.Params, func(c Change) bool {
			return slices.Contains(d.after.swept, c.Name) || variesIn(was, c.Name) || variesIn(is, c.Name)
		})
	}
	for _, point := range d.after.Points {
		if twin := d.before.twin(d.after.Manifest, point); twin == nil {
			d.PointsAdded = append(d.PointsAdded, d.after.label(point))
		} else {
			d.point(point.Label, twin, point)
		}
	}
	d.anyPoint["sweep"] = !d.Empty()
	for _, stage := range d.after.Stages {
		d.anyPoint[stage.Name] = d.anyPoint[stage.Name] || !stage.InSummary && len(d.PointsAdded)+len(d.PointsRemoved) > 0
	}
	none := &results.Point{Status: results.OK}
	d.point("summary", cmp.Or(d.before.Summary, none), cmp.Or(d.after.Summary, none))
	return d.Diff, nil
}

// variesIn reports whether a parameter differs between a manifest's points.
func variesIn(m *results.Manifest, name string) bool {
	_, has := m.Points[0].Params.Get(name)
	_, shared := m.SharedParams().Get(name)
	return has && !shared
}

// label names a point. One that is no part of a sweep is named by what the other version sweeps.
func (s side) label(point *results.Point) string {
	if point.Label != "" {
		return point.Label
	}
	var parts []string
	for _, name := range s.swept {
		value, _ := point.Params.Get(name)
		parts = append(parts, name+"="+show(value))
	}
	return strings.Join(parts, ",")
}

func (d *differ) point(label string, before, after *results.Point) {
	found := PointDiff{Point: label, Changes: changes(before.Params, after.Params), Outputs: []OutputDiff{}}
	found.Changes = slices.DeleteFunc(found.Changes, func(c Change) bool {
		return slices.ContainsFunc(d.Params, func(shared Change) bool { return shared.Name == c.Name })
	})
	found.Changes = append(found.Changes, changes(before.Metrics, after.Metrics)...)
	if before.Status != after.Status {
		found.Changes = append(found.Changes, Change{"status", results.Cell{Value: string(before.Status)}, results.Cell{Value: string(after.Status)}})
	}
	differs, seen := map[string]bool{}, map[string]bool{}
	for _, step := range slices.Concat(after.Steps, before.Steps) {
		if seen[step.Stage] {
			continue
		}
		seen[step.Stage] = true
		outputs := d.outputs(step.Stage, before, after)
		if len(outputs) == 0 {
			continue
		}
		found.Outputs, differs[step.Stage] = append(found.Outputs, outputs...), true
		follows := slices.ContainsFunc(d.needs[step.Stage], func(name string) bool { return differs[name] || !seen[name] && d.anyPoint[name] })
		if !follows {
			d.blame(step.Stage, d.before.run(before, step.Stage), d.after.run(after, step.Stage))
		}
	}
	for stage := range differs {
		d.anyPoint[stage] = true
	}
	if len(found.Changes)+len(found.Outputs) > 0 {
		d.Points = append(d.Points, found)
	}
}

func (d *differ) blame(stage string, before, after *results.Run) {
	var reasons []string
	switch {
	case before == nil:
		reasons = []string{"it is new"}
	case after == nil:
		reasons = []string{"it is gone"}
	case before.Key != after.Key:
		reasons = Reasons(before, after, d.after.Paths)
	case before.Error != "" || after.Error != "":
		reasons = []string{"it failed in one of them"}
	default:
		reasons = []string{"the same settings and inputs gave other outputs"}
	}
	i := slices.IndexFunc(d.Causes, func(c *Cause) bool { return c.Stage == stage })
	if i < 0 {
		i, d.Causes = len(d.Causes), append(d.Causes, &Cause{Stage: stage})
	}
	d.Causes[i].Reasons = addNew(d.Causes[i].Reasons, reasons...)
	d.Causes[i].Points++
}
