// Package compare says how two runs of a spec differ, and why.
//
// [Versions] compares two versions, for xp diff and xp verify. [Forecast] compares a dry run with the last version,
// for xp plan. Both pair the points with a [Matcher], and explain a changed key with [Reasons].
package compare

import (
	"cmp"
	"os"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/xp/xp/runner/diff"
	"github.com/xp/xp/runner/internal/digest"
	"github.com/xp/xp/runner/internal/eval"
	"github.com/xp/xp/runner/internal/reads"
	"github.com/xp/xp/runner/internal/results"
	"github.com/xp/xp/runner/internal/spec"
)

// differ compares two versions.
type differ struct {
	*diff.Diff
	before, after version
	// tolerance is the relative difference that numbers may have. With none, files must be the same bytes.
	tolerance float64

	needs     map[string][]string         // by stage
	differing map[string]bool             // the stages that differ at some point, and the sweep table if the points do
	readsDiff map[[2]digest.Hash][]string // by the two sets of reads, which many points share
}

// version is one side of a comparison.
type version struct {
	*results.Manifest
	folder  results.Version
	matcher *Matcher
}

// Versions compares two versions. Numbers that differ by no more than tolerance, relatively, count as equal.
func Versions(before, after results.Version, tolerance float64) (*diff.Diff, error) {
	d := &differ{
		Diff: &diff.Diff{
			Before: string(before), After: string(after),
			PointsAdded: []string{}, PointsRemoved: []string{}, Causes: []*diff.Cause{}, Points: []diff.Point{},
		},
		before:    version{folder: before},
		after:     version{folder: after},
		tolerance: tolerance,
		needs:     map[string][]string{},
		differing: map[string]bool{},
		readsDiff: map[[2]digest.Hash][]string{},
	}
	if err := d.read(); err != nil {
		return nil, err
	}
	d.SameSpec = d.before.SpecHash == d.after.SpecHash
	for _, stage := range slices.Concat(d.before.AllStages(), d.after.AllStages()) {
		d.needs[stage.Name] = stage.Needs
	}
	d.compareSharedParams()
	d.comparePoints()
	d.compareSummaries()
	return d.Diff, nil
}

func (d *differ) read() error {
	var group errgroup.Group
	for _, side := range []*version{&d.before, &d.after} {
		group.Go(func() (err error) {
			side.Manifest, err = side.folder.Manifest()
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	d.before.matcher = NewMatcher(d.before.Manifest, d.after.Header)
	d.after.matcher = NewMatcher(d.after.Manifest, d.before.Header)
	return nil
}

func (d *differ) compareSharedParams() {
	was, is := d.before.SharedParams(), d.after.SharedParams()
	d.Params = d.paramChanges(was, is)
	if d.before.PointCount == 1 && d.after.PointCount == 1 {
		return
	}
	varies := func(side version, shared results.Pairs[any], name string) bool {
		_, has := side.Point(0).Params.Get(name)
		_, isShared := shared.Get(name)
		return has && !isShared
	}
	// What only one of them sweeps shows in the points.
	d.Params = slices.DeleteFunc(d.Params, func(c diff.Change) bool {
		isSwept := slices.Contains(d.after.matcher.swept, c.Name)
		return isSwept || varies(d.before, was, c.Name) || varies(d.after, is, c.Name)
	})
}

func (d *differ) paramChanges(before, after results.Pairs[any]) []diff.Change {
	if d.sameEncoding() {
		return changes(before, after, identical)
	}
	// A manifest of the first encoding has 1 for 1.0, sorts the keys of maps, and omits lists and maps that are not
	// swept. So only single values can be compared.
	return changes(before, after, func(a, b any) bool {
		bothSingle := eval.Single(a) && eval.Single(b)
		return !bothSingle || alike(a, b, 0)
	})
}

func (d *differ) sameEncoding() bool { return d.before.Encoding == d.after.Encoding }

func (d *differ) comparePoints() {
	for point := range d.before.BriefPoints() {
		if !d.after.matcher.HasTwin(point) {
			d.PointsRemoved = append(d.PointsRemoved, d.before.matcher.label(point))
		}
	}
	for point := range d.after.Points() {
		d.noteAccepted(point)
		if twin := d.before.matcher.Twin(point); twin != nil {
			d.comparePoint(point.Label, twin, point)
		} else {
			d.PointsAdded = append(d.PointsAdded, d.after.matcher.label(point))
		}
	}
}

func (d *differ) compareSummaries() {
	d.differing[spec.SweepTable] = !d.Empty()
	for _, stage := range d.after.Stages {
		if !stage.InSummary && len(d.PointsAdded)+len(d.PointsRemoved) > 0 {
			d.differing[stage.Name] = true
		}
	}
	none := &results.Point{Index: results.InSummary, Status: results.OK}
	after := cmp.Or(d.after.Summary, none)
	d.noteAccepted(after)
	d.comparePoint("summary", cmp.Or(d.before.Summary, none), after)
}

func (d *differ) noteAccepted(point *results.Point) {
	for _, step := range point.Steps {
		if step.Computation != nil && step.Computation.Accepted != nil {
			d.Accepted = addNew(d.Accepted, step.Stage+": "+step.Computation.Accepted.String())
		}
	}
}

func (d *differ) comparePoint(label string, before, after *results.Point) {
	found := diff.Point{Point: label, Outputs: []diff.Output{}}
	found.Changes = slices.DeleteFunc(d.paramChanges(before.Params, after.Params), func(c diff.Change) bool {
		return slices.ContainsFunc(d.Params, func(shared diff.Change) bool { return shared.Name == c.Name })
	})
	found.Changes = append(found.Changes, changes(before.Metrics, after.Metrics, d.alike)...)
	if before.Status != after.Status {
		status := diff.Change{Name: "status", Before: string(before.Status), After: string(after.Status)}
		found.Changes = append(found.Changes, status)
	}
	differs := map[string]bool{} // for each stage of the point so far, at any inner point
	seen := map[string]bool{}
	for _, step := range slices.Concat(after.Steps, before.Steps) {
		if seen[step.Stage] {
			continue
		}
		seen[step.Stage] = true
		name := results.StageName(step.Stage)
		inner := d.innerChanges(step.Stage, before, after)
		found.Changes = append(found.Changes, inner...)
		if len(inner) > 0 {
			noteDiffering(differs, name+"."+spec.SweepTable, true)
		}
		outputs := d.compareOutputs(step.Stage, before, after)
		noteDiffering(differs, name, len(outputs) > 0)
		if len(outputs) == 0 {
			continue
		}
		found.Outputs = append(found.Outputs, outputs...)
		if !d.followsAnother(name, differs) {
			d.addCause(name, computationOf(before, step.Stage), computationOf(after, step.Stage))
		}
	}
	for stage, here := range differs {
		d.differing[stage] = d.differing[stage] || here
	}
	if len(found.Changes)+len(found.Outputs) > 0 {
		d.Points = append(d.Points, found)
	}
}

// noteDiffering notes whether a stage differs. If so, the specs around it do, and their tables of points may.
func noteDiffering(differs map[string]bool, stage string, here bool) {
	differs[stage] = differs[stage] || here
	if !here {
		return
	}
	for i, c := range stage {
		if c == '.' { // as in cv.fit, where cv is a spec
			outer := stage[:i]
			differs[outer] = true
			differs[outer+"."+spec.SweepTable] = true
		}
	}
}

// followsAnother reports whether a stage needs one that differs: at this point or, for the summary, at any.
func (d *differ) followsAnother(stage string, differsHere map[string]bool) bool {
	return slices.ContainsFunc(d.needs[stage], func(name string) bool {
		if differs, isHere := differsHere[name]; isHere {
			return differs
		}
		return d.differing[name]
	})
}

// addCause notes a stage that differs though none of those that it needs does.
func (d *differ) addCause(stage string, before, after *results.Computation) {
	i := slices.IndexFunc(d.Causes, func(c *diff.Cause) bool { return c.Stage == stage })
	if i < 0 {
		i = len(d.Causes)
		d.Causes = append(d.Causes, &diff.Cause{Stage: stage})
	}
	reasons := addNew(d.Causes[i].Reasons, d.whyDifferent(before, after)...)
	d.Causes[i].Reasons = joinNewAndGone(reasons)
	d.Causes[i].Points++
}

// The reasons for a step that only one version has.
const (
	isNew       = "it is new"
	isGone      = "it is gone"
	isElsewhere = "it runs at other points"
)

// joinNewAndGone gives one reason for a stage that is new at some points, and gone at others.
func joinNewAndGone(reasons []string) []string {
	isBoth := slices.Contains(reasons, isNew) && slices.Contains(reasons, isGone)
	if !isBoth && !slices.Contains(reasons, isElsewhere) {
		return reasons
	}
	others := slices.DeleteFunc(reasons, func(reason string) bool { return reason == isNew || reason == isGone })
	return addNew(others, isElsewhere)
}

func (d *differ) whyDifferent(before, after *results.Computation) []string {
	switch {
	case before == nil:
		return []string{isNew}
	case after == nil:
		return []string{isGone}
	case before.Key != after.Key:
		return Reasons(before, after, d.after.Paths)
	}
	if changed := d.changedReads(before.Reads, after.Reads); changed != nil {
		return changed
	}
	if before.Error != "" || after.Error != "" {
		return []string{"it failed in one of them"}
	}
	return []string{"the same settings and inputs gave other outputs"}
}

func (d *differ) changedReads(before, after *results.Reads) []string {
	if before == nil || after == nil || before.Set == after.Set {
		return nil
	}
	pair := [2]digest.Hash{before.Set, after.Set}
	if _, known := d.readsDiff[pair]; !known {
		d.readsDiff[pair] = describeReadsDiff(d.before.readSet(before.Set), d.after.readSet(after.Set))
	}
	return d.readsDiff[pair]
}

func describeReadsDiff(before, after *reads.Set) (changed []string) {
	if before == nil || after == nil {
		return []string{"what it read changed"}
	}
	for _, change := range reads.Diff(before, after) {
		changed = addNew(changed, change.String())
	}
	return changed
}

// readSet returns nil if the version has lost the set.
func (v version) readSet(hash digest.Hash) *reads.Set {
	text, err := os.ReadFile(v.folder.Path(results.ReadsFile(hash)))
	if err != nil {
		return nil
	}
	set, _ := reads.Decode(text)
	return set
}
