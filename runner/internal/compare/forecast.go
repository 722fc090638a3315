package compare

import (
	"slices"
	"strings"
	"sync"

	"github.com/xp/xp/runner/diff"
	"github.com/xp/xp/runner/internal/digest"
	"github.com/xp/xp/runner/internal/results"
	"github.com/xp/xp/runner/internal/spec"
)

// forecaster explains a dry run.
type forecaster struct {
	next    *results.Manifest
	forced  []string
	history func() *history // returns nil if there is no earlier version

	order    []*diff.Outlook
	outlooks map[string]*diff.Outlook
	counted  map[stageKey]bool
}

type stageKey struct {
	outlook *diff.Outlook
	key     digest.Short
}

// history is the last real run.
type history struct {
	*Matcher
	meanSeconds map[string]float64 // by stage
}

// Forecast explains a dry run, in the order of its graph, by comparing it with a version, which may be "".
// That is read only if something would run.
func Forecast(last results.Version, next *results.Manifest, forced []string) []*diff.Outlook {
	f := &forecaster{
		next:     next,
		forced:   forced,
		history:  sync.OnceValue(func() *history { return readHistory(last, next) }),
		outlooks: map[string]*diff.Outlook{},
		counted:  map[stageKey]bool{},
	}
	for point := range next.AllPoints() {
		for i := range point.Steps {
			f.addStep(point, &point.Steps[i])
		}
	}
	for _, stage := range next.AllStages() {
		if o := f.outlooks[stage.Name]; o != nil {
			o.Use = stage.Use
			o.After = f.awaited(o, stage.Needs)
		}
	}
	return f.order
}

func readHistory(version results.Version, next *results.Manifest) *history {
	last, err := version.Manifest()
	if err != nil {
		return nil
	}
	h := &history{NewMatcher(last, next.Header), map[string]float64{}}
	counts := map[string]float64{}
	for point := range last.AllPoints() {
		for _, step := range point.Steps {
			if step.Computation != nil && step.Computation.Error == "" {
				name := results.StageName(step.Stage)
				counts[name]++
				h.meanSeconds[name] += (step.Computation.Seconds - h.meanSeconds[name]) / counts[name]
			}
		}
	}
	return h
}

func (f *forecaster) addStep(point *results.Point, step *results.Step) {
	if step.Inner != nil {
		return // its stages follow
	}
	name := results.StageName(step.Stage)
	o := f.outlooks[name]
	if o == nil {
		o = &diff.Outlook{Stage: name}
		f.outlooks[name] = o
		f.order = append(f.order, o)
	}
	for _, failure := range point.Failures {
		if failure.What == step.Stage {
			o.Errors = addNew(o.Errors, failure.Message)
			return
		}
	}
	if step.Computation == nil && step.Waits() { // a spec whose points follow from outputs
		o.Waiting++
		return
	}
	if step.Computation == nil {
		o.LeftOut++
		return
	}
	key := stageKey{o, step.Key.Short()}
	if f.counted[key] {
		return
	}
	f.counted[key] = true
	if !step.Waits() {
		o.Cached++
		return
	}
	why := f.whyRun(point, step)
	if why == nil {
		o.Waiting++
		o.MaySeconds += f.expectedSeconds(point, step)
		return
	}
	o.Run++
	o.Seconds += f.expectedSeconds(point, step)
	o.Reasons = addNew(o.Reasons, why...)
}

// whyRun returns nil for a step that runs only if its inputs come out differently.
func (f *forecaster) whyRun(point *results.Point, step *results.Step) []string {
	if results.Selects(f.forced, results.StageName(step.Stage)) {
		return []string{"forced"}
	}
	last := f.history()
	var twin *results.Point
	if last != nil {
		twin = last.Twin(point)
	}
	was := computationOf(twin, step.Stage)
	if step.State == results.Blocked {
		if was == nil || step.LeftOut != "" { // in the second case its settings are not known yet
			return nil
		}
		return reasons(was, step.Computation, f.next.Paths, false)
	}
	switch {
	case step.Computation.Outdated != nil:
		return step.Computation.Outdated
	case last == nil:
		return []string{"no earlier version"}
	case twin == nil && point.Index != results.InSummary:
		return []string{"new point"}
	case was == nil:
		return []string{"not in the last version"}
	case was.Key != step.Key:
		return Reasons(was, step.Computation, f.next.Paths)
	case was.Error != "":
		return []string{"failed last time"}
	case was.Unstable:
		return []string{"something changed while it last ran"}
	}
	return []string{"no longer in the cache"}
}

func (f *forecaster) expectedSeconds(point *results.Point, step *results.Step) float64 {
	last := f.history()
	if step.Computation.Seconds > 0 || last == nil { // the cache knows how long this very recipe took
		return step.Computation.Seconds
	}
	if was := computationOf(last.Twin(point), step.Stage); was != nil && was.Error == "" {
		return was.Seconds
	}
	return last.meanSeconds[results.StageName(step.Stage)]
}

// awaited returns those of a stage's needs that it waits for.
func (f *forecaster) awaited(o *diff.Outlook, needs []string) (names []string) {
	if o.Waiting == 0 {
		return nil
	}
	for _, name := range needs {
		mayRun := func(other *diff.Outlook) bool {
			return results.Selects([]string{name}, other.Stage) && other.Run+other.Waiting > 0
		}
		isSweepTable := name == spec.SweepTable || strings.HasSuffix(name, "."+spec.SweepTable)
		if isSweepTable || slices.ContainsFunc(f.order, mayRun) {
			names = append(names, name)
		}
	}
	return names
}
