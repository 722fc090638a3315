package engine

import (
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/xp/xp/runner/internal/digest"
	"github.com/xp/xp/runner/internal/eval"
	"github.com/xp/xp/runner/internal/results"
)

// describe fills in what a manifest says of the spec and its runs. Its paths' locations are left absolute.
func (e *Engine) describe(m *results.Manifest) {
	s := e.plan.Spec
	m.Format, m.Name, m.Title, m.Description = results.Format, s.Name, e.plan.Title, e.plan.Description
	m.Overrides, m.SpecHash, m.PointCount, m.Status = s.Overrides, digest.Sum(s.Canonical()), len(m.Points), results.OK
	for _, stage := range slices.Concat(s.Stages, s.Summary) {
		m.Stages = append(m.Stages, results.Stage{Name: stage.Name, Use: stage.Kind.Name, InSummary: stage.InSummary, Needs: e.needs[stage.Name]})
	}
	m.Paths = e.Paths()
	listed := map[*run]bool{}
	for _, point := range m.AllPoints() {
		m.Status = m.Status.Worse(point.Status)
		for i := range point.Steps {
			if r := e.runs[point.Steps[i].Key]; r != nil && !listed[r] {
				listed[r], m.Runs = true, append(m.Runs, &r.Run)
			}
		}
	}
	m.Digest = e.digest(m)
}

// Paths returns the paths that have been hashed, with absolute locations.
func (e *Engine) Paths() (paths []results.Path) {
	copies := e.copyNames()
	for _, state := range e.paths.all() {
		for _, stage := range state.users {
			paths = append(paths, results.Path{Stage: stage, Written: state.Written, Location: state.Location, Copy: copies[state], Hash: state.hash})
		}
	}
	return paths
}

// digest covers what a version holds, and not how it came about: neither keys, which change with xp, nor times.
func (e *Engine) digest(m *results.Manifest) digest.Hash {
	var hash digest.Hasher
	var facts digest.Key
	facts.Add(string(m.SpecHash[:]))
	for _, path := range m.Paths {
		facts.Add(path.Stage, path.Written, string(path.Hash[:]))
	}
	for _, point := range m.AllPoints() {
		facts.Add("point", point.Label, string(point.Status))
		for _, metric := range point.Metrics {
			facts.Add(metric.Label, eval.Canonical(metric.Value))
		}
		for _, expectation := range point.Expectations {
			facts.Add(string(expectation.Verdict))
		}
		facts.Add(slices.Sorted(slices.Values(point.Errors))...)
		for _, step := range slices.SortedFunc(slices.Values(point.Steps), func(a, b results.Step) int { return strings.Compare(a.Stage, b.Stage) }) {
			facts.Add("step", step.Stage, step.LeftOut)
			if r := e.runs[step.Key]; r != nil {
				facts.Add(r.Notes...)
				for _, output := range r.Outputs {
					facts.Add(output.Name, string(output.Hash[:]))
				}
			}
		}
		hash.Write(facts)
		facts = facts[:0]
	}
	return hash.Sum()
}

// copyNames says where in a version each kept path goes. Those that start from the same folder keep their places
// in it, and those from another folder get one of their own, where no names can clash.
func (e *Engine) copyNames() map[*pathState]string {
	names := map[*pathState]string{}
	var roots []string
	for _, state := range e.paths.all() {
		if !state.Keep {
			continue
		}
		root := strings.TrimSuffix(state.Location, string(filepath.Separator)+filepath.FromSlash(state.Name))
		if !slices.Contains(roots, root) {
			roots = append(roots, root)
		}
		folder := "files"
		if i := slices.Index(roots, root); i > 0 {
			folder += "." + strconv.Itoa(i+1)
		}
		names[state] = path.Join(folder, state.Name)
	}
	return names
}

// ChangedPaths says which of the plan's paths no longer have the hashes that were recorded.
func (e *Engine) ChangedPaths(recorded []results.Path) (changed []string, err error) {
	if err := e.PinPaths(); err != nil {
		return nil, err
	}
	hashes := map[[2]string]digest.Hash{}
	for _, was := range recorded {
		hashes[[2]string{was.Stage, was.Written}] = was.Hash
	}
	for _, now := range e.Paths() {
		if was, known := hashes[[2]string{now.Stage, now.Written}]; known && was != now.Hash {
			changed = append(changed, now.Written+" has changed")
		}
	}
	return slices.Compact(changed), nil
}
