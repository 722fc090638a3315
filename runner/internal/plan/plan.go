// Package plan turns a spec into a stream of points, each a graph of typed steps. It checks every point before any work.
package plan

import (
	"errors"
	"fmt"
	"iter"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/xp/xp/runner/internal/diag"
	"github.com/xp/xp/runner/internal/eval"
	"github.com/xp/xp/runner/internal/spec"
	"github.com/xp/xp/stages"
)

// Options says how a spec's paths are found.
type Options struct {
	// Results and Cache are absolute folders that are left out of the folders that a spec names.
	Results, Cache string
	// For a spec that runs away from where it was written, Moved has the Location of each path that is known,
	// by stage and path as written, and Home is where the others start.
	Moved map[[2]string]string
	Home  string
}

// Plan is a spec that has passed every check.
type Plan struct {
	Spec               *spec.Spec
	Title, Description string
	Swept              []string // the parameters that the sweep sets, in its order
	// The expectations that are checked at each point, and those that are checked once, after the summary.
	PointExpect, FinalExpect []spec.Expectation

	options    Options
	stageNamed map[string]*spec.Stage
	paramNamed map[string]*spec.Node
	axes       []axis
	kept       []int32 // the combinations of the axes that are points

	// What follows is learned while checking, and only read afterwards.
	checking   bool
	tooSlow    bool                                     // an expression ran out of time, as it might at every point
	fixed      map[string]*param                        // parameters that are the same at every point
	constant   map[*spec.Stage]*Step                    // steps that are
	varies     map[*spec.Stage]bool                     // stages whose outputs depend on the point
	outputs    map[*spec.Stage]map[string]stages.Output // what each stage gives at some point
	wanted     map[string]bool                          // stages that something besides other stages reads
	candidates map[string]bool                          // stages that a computed input names at some point
	paths      []PathUse

	checked  []atomic.Pointer[Point] // the first points as the check left them, each to be handed out once
	listings sync.Map                // of folders and globs, by listingKey
	defaults sync.Map                // nodes, by *driver.Field
}

// New checks a spec at every point of its sweep. mistakes holds what reading it found; the error is all of them.
func New(s *spec.Spec, options Options, mistakes *diag.List) (*Plan, error) {
	p := &Plan{
		Spec: s, options: options, checking: true,
		stageNamed: map[string]*spec.Stage{}, paramNamed: map[string]*spec.Node{}, fixed: map[string]*param{},
		constant: map[*spec.Stage]*Step{}, varies: map[*spec.Stage]bool{}, outputs: map[*spec.Stage]map[string]stages.Output{},
	}
	for _, stage := range slices.Concat(s.Stages, s.Summary) {
		p.stageNamed[stage.Name] = stage
	}
	for _, param := range s.Params {
		p.paramNamed[param.Key] = param.Node
	}
	c := checker{p, mistakes, map[[4]string]bool{}, map[string][]int{}, map[*spec.Stage][]string{}}
	for _, formulas := range [][]spec.Entry{s.Metrics, s.Findings} {
		for i, formula := range formulas {
			c.positions[formula.Key] = append(c.positions[formula.Key], i)
		}
	}
	c.expandSweep()
	c.checkNames()
	c.findWanted()
	c.checkPoints()
	c.checkSummary()
	c.checkFormulas()
	p.Title, p.Description = c.text(s.Title), c.text(s.Description)
	p.checking = false
	return p, mistakes.Err()
}

// Count returns the number of points.
func (p *Plan) Count() int { return len(p.kept) }

// Points yields the points in the sweep's order. A spec without a sweep has one.
func (p *Plan) Points() iter.Seq[*Point] {
	return func(yield func(*Point) bool) {
		for i := range p.kept {
			if !yield(p.Point(i)) {
				return
			}
		}
	}
}

// Point returns one point. No two calls return the same one, so it belongs to one goroutine.
func (p *Plan) Point(index int) *Point {
	if index < len(p.checked) {
		if point := p.checked[index].Swap(nil); point != nil {
			return point
		}
	}
	point := p.combination(int(p.kept[index]))
	point.Index = index
	return point
}

// Stage returns the stage of that name, in `stages` or `summary`, or nil.
func (p *Plan) Stage(name string) *spec.Stage { return p.stageNamed[name] }

// StageNames returns the names of all stages, sorted.
func (p *Plan) StageNames() []string { return slices.Sorted(maps.Keys(p.stageNamed)) }

// Varies reports whether a stage's outputs depend on a swept parameter.
func (p *Plan) Varies(stage *spec.Stage) bool { return p.varies[stage] }

// Outputs returns what a stage gives at one point or another, sorted by name, and whether that is all.
func (p *Plan) Outputs(stage *spec.Stage) (outputs []stages.Output, complete bool) {
	if known, resolved := p.outputs[stage]; resolved {
		for _, name := range slices.Sorted(maps.Keys(known)) {
			outputs = append(outputs, known[name])
		}
		return outputs, true
	}
	if stage.Kind == nil {
		return nil, false
	}
	return stage.Kind.Outputs, !stage.Kind.Declares()
}

// PathUse is a path that a stage reads at some point.
type PathUse struct {
	Stage string
	*Path
}

// Paths returns the files, folders and globs that the spec's stages read, as far as they are known before any work.
func (p *Plan) Paths() []PathUse { return p.paths }

// KeptPaths returns every path that a stage would have copied. Unlike Paths, it is the same whether or not the data is there.
func (p *Plan) KeptPaths() (paths []stages.Path) {
	for key, found := range p.listings.Range {
		if key.(listingKey).keep {
			paths = append(paths, found.(stages.Path))
		}
	}
	return paths
}

// checker is a plan that is being checked.
type checker struct {
	*Plan
	mistakes  *diag.List
	pathsSeen map[[4]string]bool
	positions map[string][]int         // of each name among the metrics and among the findings
	columns   map[*spec.Stage][]string // of the summary's tables, where they are known
}

func (c checker) report(place diag.Place, err error) {
	c.tooSlow = c.tooSlow || errors.Is(err, eval.ErrTooSlow)
	if !errors.Is(err, spec.ErrReported) {
		c.mistakes.Add(place, err)
	}
}

// keptSteps bounds the memory that goes to not resolving points twice.
const keptSteps = 4000

// checkPoints resolves every point, and keeps those that are neither excluded nor repeats.
func (c checker) checkPoints() {
	var read sweptSet
	seen := map[string]bool{}
	c.checked = make([]atomic.Pointer[Point], min(c.combinations(), keptSteps/max(1, len(c.Spec.Stages))))
	for combination := 0; combination < c.combinations() && !c.mistakes.Full() && !c.tooSlow; combination++ {
		point, before := c.combination(combination), len(c.mistakes.Errors)
		if label := point.Label(); !seen[label] && !c.excludes(point) {
			seen[label] = true
			point.Index, c.kept = len(c.kept), append(c.kept, int32(combination))
			read |= c.checkPoint(point)
			if point.Index < len(c.checked) {
				c.checked[point.Index].Store(point)
			}
		}
		// A mistake that not every point has needs its point.
		for _, mistake := range c.mistakes.Errors[before:] {
			if combination > 0 {
				mistake.Message += fmt.Sprintf(" (at %s)", point.Label())
			}
		}
	}
	if len(c.mistakes.Errors) > 0 {
		return
	}
	if len(c.kept) == 0 {
		c.mistakes.Put(c.Spec.Sweep.Exclude[0].Errorf("this excludes every point"))
		return
	}
	for i, name := range c.Swept {
		if read&(1<<i) == 0 && c.takesSeveralValues(name) {
			c.mistakes.Put(c.sweptAt(name).Errorf("no stage that runs reads the swept parameter %s, so its points would all be one run", name).
				WithHint("use it in a setting, as ${%s}, or take it out of the sweep", name))
		}
	}
}

// takesSeveralValues tells a swept parameter from one that is pinned.
func (c checker) takesSeveralValues(name string) bool {
	first := eval.Canonical(c.Point(0).param(name).value)
	for point := range c.Points() {
		if eval.Canonical(point.param(name).value) != first {
			return true
		}
	}
	return false
}

func (c checker) excludes(point *Point) bool {
	return slices.ContainsFunc(c.Spec.Sweep.Exclude, func(line *spec.Node) bool {
		excluded, err := Truth(line, point.Scope)
		c.report(line.Place, err)
		return excluded
	})
}

// checkPoint returns the swept parameters that the point's stages read.
func (c checker) checkPoint(point *Point) (read sweptSet) {
	for _, param := range c.Spec.Params {
		c.report(param.Place, point.param(param.Key).err)
	}
	for _, step := range point.Steps() {
		if step.LeftOut == Unpicked {
			continue
		}
		read |= step.reads
		c.varies[step.Stage] = c.varies[step.Stage] || step.varies
		c.learn(step)
	}
	return read
}

// learn reports a step's mistakes and notes its outputs.
func (c checker) learn(step *Step) {
	for _, mistake := range step.mistakes {
		c.report(step.Stage.Place, mistake)
	}
	for _, path := range step.Paths {
		if id := [4]string{step.Stage.Name, path.Label, path.Written, path.Location}; !c.pathsSeen[id] && step.LeftOut != NeedsAbsent {
			c.pathsSeen[id], c.paths = true, append(c.paths, PathUse{step.Stage.Name, path})
		}
	}
	if !step.outputsKnown {
		return
	}
	if c.outputs[step.Stage] == nil {
		c.outputs[step.Stage] = map[string]stages.Output{}
	}
	for _, output := range step.Outputs {
		c.outputs[step.Stage][output.Name] = output
	}
}

func (c checker) checkSummary() {
	for _, step := range c.SummaryAhead() {
		if step.LeftOut != Unpicked {
			c.learn(step)
			c.columns[step.Stage] = step.columns
		}
	}
}
