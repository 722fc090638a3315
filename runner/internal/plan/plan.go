// Package plan turns a spec into a stream of points, each a graph of typed steps.
// It checks every point before any work, and evaluates the metrics and expectations afterwards.
package plan

import (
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
	// MayLackData is for a plan that will not run. Data that cannot be found is then no mistake.
	MayLackData bool
}

// Plan is a spec that has passed every check.
type Plan struct {
	Spec               *spec.Spec
	Title, Description string
	Swept              []string // the parameters that the sweep sets, in its order
	Replicates         []string // those of them that only repeat a setting
	Goal               *Goal    // or nil
	Searches           []*Search
	DrawSeeds          []int // those of the sweep's random and search sections
	AllowFailures      int
	// The expectations that are checked at each point, and those that are checked once, after the summary.
	PointExpect, FinalExpect []spec.Expectation

	family        *family
	stageNamed    map[string]*spec.Stage
	paramNamed    map[string]*spec.Node
	axes          []axis
	combinationOf []int32               // by the point's index: its number among all combinations of the axes
	sweptKeys     map[string][]sweptKey // by parameter

	// An inner plan has these from the outer one.
	prefix   string // of its stages' names, such as "cv."
	imports  []*param
	standIns map[string]*StandIn
	trusted  bool // as in Point

	// What follows is learned while checking, and only read afterwards.
	learning    bool                        // one goroutine has the plan to itself, and may add to these
	fixedParams map[string]*param           // those that are the same at every point
	literals    map[writtenSetting]*setting // settings that are the same at every point
	sharedSteps map[*spec.Stage]*sharedStep
	varies      map[*spec.Stage]bool                     // stages whose outputs depend on the point
	outputs     map[*spec.Stage]map[string]stages.Output // what each stage gives at some point
	wanted      map[string]bool                          // stages that are read from outside their own graph
	branches    map[string]bool                          // stages among which a parameter picks
	readInFull  map[Reference]bool                       // outputs of which metrics read more than some rows
	joined      map[Reference]bool                       // outputs that are gathered over the points of an inner spec
	paths       []PathUse
	grows       bool
	pointsInAll int // with those of inner specs

	ready []atomic.Pointer[Point] // the first points as the check left them, each to be handed out once
}

// family is what a plan shares with those of its inner specs.
type family struct {
	name    string // of the outermost spec
	options Options
	secrets secretNames

	listings   sync.Map // of folders and globs, by listingKey
	locations  sync.Map // of paths, by their stage and how they are written
	defaults   sync.Map // nodes, by the field whose default each is
	firstPlans sync.Map // for each inner spec, the plan at which its expressions were checked
}

// New checks a spec at every point of its sweep. mistakes holds what reading it found; the error is all of them.
func New(s *spec.Spec, options Options, mistakes *diag.List) (*Plan, error) {
	p := newPlan(s, &family{name: s.Name, options: options})
	c := newChecker(p, mistakes)
	c.checkAll()
	if c.isSound() && len(p.SecretNames()) > 0 {
		c.checkSecrets(p, map[string]bool{})
	}
	return p, mistakes.Err()
}

func newPlan(s *spec.Spec, shared *family) *Plan {
	p := &Plan{
		Spec:        s,
		family:      shared,
		stageNamed:  map[string]*spec.Stage{},
		paramNamed:  map[string]*spec.Node{},
		fixedParams: map[string]*param{},
		sharedSteps: map[*spec.Stage]*sharedStep{},
		literals:    map[writtenSetting]*setting{},
		varies:      map[*spec.Stage]bool{},
		outputs:     map[*spec.Stage]map[string]stages.Output{},
		joined:      map[Reference]bool{},
		wanted:      map[string]bool{},
		branches:    map[string]bool{},
		readInFull:  map[Reference]bool{},
	}
	for _, stage := range p.allStages() {
		p.stageNamed[stage.Name] = stage
	}
	for _, param := range s.Params {
		p.paramNamed[param.Key] = param.Node
	}
	return p
}

// Count returns the number of points.
func (p *Plan) Count() int { return len(p.combinationOf) }

// Points yields the points in the sweep's order. A spec without a sweep has one.
func (p *Plan) Points() iter.Seq[*Point] {
	return func(yield func(*Point) bool) {
		for i := range p.combinationOf {
			if !yield(p.Point(i)) {
				return
			}
		}
	}
}

// Point returns one point. No two calls return the same one, so it belongs to one goroutine.
func (p *Plan) Point(index int) *Point {
	if index < len(p.ready) {
		if point := p.ready[index].Swap(nil); point != nil {
			return point
		}
	}
	point := p.combination(int(p.combinationOf[index]))
	point.Index = index
	point.trusted = true
	return point
}

func (p *Plan) allStages() []*spec.Stage { return p.Spec.AllStages() }

// Stage returns the stage of that name, in `stages` or `summary`, or nil.
func (p *Plan) Stage(name string) *spec.Stage { return p.stageNamed[name] }

// StageNames returns the names of all stages, sorted.
func (p *Plan) StageNames() []string { return slices.Sorted(maps.Keys(p.stageNamed)) }

// ReadsStage reports whether a name means a stage. A stage may share its name with a parameter or a metric: it is
// meant where an output is read from it, unless the parameter is a map with that key.
func (p *Plan) ReadsStage(ref eval.Ref) bool {
	return p.stageNamed[ref.Name] != nil && ref.Member != "" && p.paramNamed[ref.Name].Get(ref.Member) == nil
}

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
	return stage.Kind.Outputs(), !stage.Kind.Declares()
}

// PathUse is a path that a stage reads at some point.
type PathUse struct {
	Stage string // such as fit or cv.fit
	*Path
}

// Paths returns the files, folders and globs that the spec's stages read, as far as they are known before any work.
func (p *Plan) Paths() []PathUse { return p.paths }

// KeptPaths returns every path that a stage would have copied.
// Unlike Paths, it is the same whether or not the data is there.
func (p *Plan) KeptPaths() (paths []stages.Path) {
	for key, found := range p.family.listings.Range {
		if key.(listingKey).keep {
			paths = append(paths, found.(stages.Path))
		}
	}
	return paths
}

func (p *Plan) isParam(name string) bool {
	_, isImport := spec.ImportIndex(name)
	return isImport || p.paramNamed[name] != nil || slices.Contains(p.Swept, name)
}

func (p *Plan) paramNames() []string {
	names := slices.AppendSeq(slices.Clone(p.Swept), maps.Keys(p.paramNamed))
	slices.Sort(names)
	return slices.Compact(names)
}
