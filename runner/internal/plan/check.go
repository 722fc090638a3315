package plan

import (
	"context"
	"errors"
	"fmt"
	"hash/maphash"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/xp/xp/runner/internal/diag"
	"github.com/xp/xp/runner/internal/eval"
	"github.com/xp/xp/runner/internal/spec"
	"github.com/xp/xp/stages"
)

// checker finds a spec's mistakes, and fills in what its plan learns on the way.
type checker struct {
	plan     *Plan
	spec     *spec.Spec
	mistakes *diag.List

	broken     bool // there is a mistake that the list may not have
	repeats    bool // another plan of the same inner spec has been checked
	tooSlow    bool // an expression ran out of steps, as it might at every point
	pathsSeen  map[pathID]bool
	paramsRead map[string]bool          // by the stages' own expressions, some of which are computed
	writes     map[*spec.Stage]bool     // stages that have a folder in a version
	learned    map[*spec.Stage]*Step    // the last step of each stage
	positions  map[string][]int         // of each name among the metrics and among the findings
	columns    map[*spec.Stage][]string // of the summary's tables, where they are known

	searches     map[searchID]*Search
	innerColumns map[*spec.Stage]map[string][]string // of the tables of inner specs
	innerPoints  int
	stepsKept    int      // in plan.checked
	sweptRead    sweptSet // by the stages, at any point
	largePoints  bool     // a batch of them would take too much memory
}

type pathID struct {
	stage, label string
	listing      listingKey
}

func newChecker(p *Plan, mistakes *diag.List) *checker {
	c := &checker{
		plan:       p,
		spec:       p.Spec,
		mistakes:   mistakes,
		pathsSeen:  map[pathID]bool{},
		paramsRead: map[string]bool{},
		writes:     map[*spec.Stage]bool{},
		learned:    map[*spec.Stage]*Step{},
		positions:  map[string][]int{},
		columns:    map[*spec.Stage][]string{},
	}
	for _, formulas := range [][]spec.Entry{p.Spec.Metrics, p.Spec.Findings} {
		for i, formula := range formulas {
			c.positions[formula.Key] = append(c.positions[formula.Key], i)
		}
	}
	return c
}

func (c *checker) checkAll() {
	c.plan.checking = true
	defer func() { c.plan.checking = false }()
	c.expandSweep()
	if !c.repeats {
		c.checkNames()
	}
	c.findWanted()
	c.findBranches()
	c.checkPoints()
	c.checkSummary()
	c.plan.findReadInFull()
	c.plan.pointsInAll = max(c.plan.Count(), c.innerPoints)
	if c.repeats {
		return
	}
	c.checkFormulas()
	c.plan.Title = c.text(c.spec.Title)
	c.plan.Description = c.text(c.spec.Description)
	c.checkFolderNames()
	// What is unread may only seem so while a setting has a mistake.
	if c.isSound() {
		c.checkOverridesAreRead()
	}
}

// report records a mistake, at place unless it has one of its own. It ignores nil.
func (c *checker) report(place diag.Place, err error) {
	if errors.Is(err, eval.ErrTooSlow) {
		c.tooSlow = true
	}
	if !errors.Is(err, spec.ErrReported) && !errors.Is(err, ErrLater) {
		c.mistakes.Add(place, err)
	}
}

func (c *checker) isSound() bool { return len(c.mistakes.Errors) == 0 && !c.broken }

func (c *checker) givesUp() bool { return c.tooSlow || c.mistakes.Full() }

// keptSteps bounds the memory that goes to not resolving points twice.
const keptSteps = 4000

// checkPoints resolves every point, and keeps those that are neither excluded nor repeats.
func (c *checker) checkPoints() {
	p := c.plan
	count := p.combinations()
	p.checked = make([]atomic.Pointer[Point], min(count, keptSteps/max(1, len(c.spec.Stages))))
	distinct := distinctPoints{plan: p, seed: maphash.MakeSeed(), combinations: map[uint32]int32{}}
	var batch []*Point
	for combination := 0; combination < count && !c.givesUp(); combination++ {
		point := p.combination(combination)
		point.checked = p.trusted
		before := len(c.mistakes.Errors)
		if !c.excludes(point) && distinct.add(point, combination) {
			point.Index = len(p.kept)
			p.kept = append(p.kept, int32(combination))
			batch = append(batch, point)
		}
		c.blame(point, combination, before)
		// Batches start small, so that a spec which is too slow at every point is soon refused.
		if len(batch) >= min(len(p.kept)/4, largestBatch) || c.largePoints {
			c.checkBatch(batch)
			batch = batch[:0]
		}
	}
	c.checkBatch(batch)
	switch {
	case !c.isSound():
	case len(p.kept) == 0:
		c.mistakes.Put(allExcluded(c.spec.Sweep.Exclusions()))
	default:
		c.checkSweptAreRead(c.sweptRead)
	}
}

// largestBatch is how many points are resolved side by side.
const largestBatch = 64

func (c *checker) checkBatch(batch []*Point) {
	if len(batch) > 4 && c.plan.family.hasCheckedAllWithin(c.spec) {
		c.resolveSideBySide(batch)
	}
	for _, point := range batch {
		if c.givesUp() {
			return
		}
		before := len(c.mistakes.Errors)
		c.sweptRead |= c.checkPoint(point)
		c.keep(point)
		c.largePoints = c.largePoints || point.items > maxPointItems/largestBatch
		c.blame(point, int(c.plan.kept[point.Index]), before)
	}
}

// resolveSideBySide resolves points on all processors. The plan learns nothing meanwhile, so they only read it.
func (c *checker) resolveSideBySide(batch []*Point) {
	c.plan.checking = false
	defer func() { c.plan.checking = true }()
	w := stages.NewWork(runtime.GOMAXPROCS(0))
	panicked := w.Each(context.Background(), len(batch), 1, func(_, i, _ int) error {
		batch[i].Steps()
		return nil
	})
	if panicked != nil {
		panic(panicked)
	}
}

// blame names the point in the mistakes from that position on. Those of the first point need no name.
func (c *checker) blame(point *Point, combination, from int) {
	if combination == 0 {
		return
	}
	for _, mistake := range c.mistakes.Errors[from:] {
		mistake.Message += fmt.Sprintf(" (at %s)", point.Label())
	}
}

func allExcluded(lines []*spec.Node) *diag.Error {
	for _, line := range lines {
		if line.Picks != "" {
			return line.Errorf("no point of the union has this %s", line.Picks).
				WithHint("%s picks among the members; for another, add a member with its own settings", line.Picks)
		}
	}
	return lines[0].Errorf("this excludes every point")
}

// keep holds on to the first points, so that they need not be resolved again.
func (c *checker) keep(point *Point) {
	if point.search != nil {
		c.addTrial(point)
		return
	}
	for _, step := range point.Steps() {
		if step.Inner != nil && !step.fixed {
			c.stepsKept += step.Inner.pointsInAll * len(step.Inner.stageNamed)
		}
	}
	if point.Index < len(c.plan.checked) && c.stepsKept <= keptSteps {
		c.plan.checked[point.Index].Store(point)
	}
}

// distinctPoints finds the points that repeat an earlier one. It holds two numbers for each, and no label.
type distinctPoints struct {
	plan         *Plan
	seed         maphash.Seed
	combinations map[uint32]int32 // by the hash of the label, or by the next number that was free
}

// add reports whether the point is new.
func (d distinctPoints) add(point *Point, combination int) bool {
	label := point.identity()
	for slot := uint32(maphash.String(d.seed, label)); ; slot++ {
		earlier, taken := d.combinations[slot]
		if !taken {
			d.combinations[slot] = int32(combination)
			return true
		}
		if d.plan.combination(int(earlier)).identity() == label {
			return false
		}
	}
}

func (c *checker) excludes(point *Point) bool {
	for _, line := range slices.Concat(c.spec.Sweep.Exclude, point.exclude) {
		reads := reading{point: point}
		excluded, err := Truth(line, reads.scope)
		if reads.swept&point.searched() != 0 {
			err = line.Errorf("this reads a parameter that is searched, so it cannot be known beforehand").
				WithHint("narrow the range, or let the command fail there and raise allow_failures")
		}
		c.report(line.Place, err)
		if excluded {
			return true
		}
	}
	return false
}

// checkPoint returns the swept parameters that the point's stages read.
func (c *checker) checkPoint(point *Point) (read sweptSet) {
	for _, param := range c.spec.Params {
		c.report(param.Place, point.param(param.Key).err)
	}
	for _, step := range point.Steps() {
		if step.LeftOut == Unpicked {
			continue
		}
		read |= step.reads
		if step.LeftOut == Later { // what else it reads is not known yet
			read = ^sweptSet(0)
		}
		if step.varies {
			c.plan.varies[step.Stage] = true
		}
		// A step that an earlier point has too has nothing new to tell.
		if c.learned[step.Stage] != step {
			c.learned[step.Stage] = step
			c.learn(step)
		}
	}
	return read
}

func (c *checker) checkSummary() {
	for _, step := range c.plan.SummaryAhead() {
		if step.LeftOut != Unpicked {
			c.learn(step)
			c.columns[step.Stage] = step.columns
		}
	}
}

// learn reports a step's mistakes, and notes what it reads and gives.
func (c *checker) learn(step *Step) {
	p, stage := c.plan, step.Stage
	for _, mistake := range step.mistakes {
		c.report(stage.Place, mistake)
	}
	if launcher := step.Pending.Launcher(); launcher != nil {
		p.family.secrets.add(launcher.SecretNames())
	}
	for _, param := range step.Params {
		c.paramsRead[param.Label] = true
	}
	for _, path := range step.Paths {
		if step.LeftOut != NeedsAbsent {
			c.addPath(PathUse{p.NameOf(stage.Name), path})
		}
	}
	if step.Inner != nil {
		c.learnInner(step)
	}
	if !step.outputsKnown {
		return
	}
	// A stage that declares its outputs runs a program, and so has a log.
	if len(step.Saved) > 0 || stage.Kind.Declares() {
		c.writes[stage] = true
	}
	if p.outputs[stage] == nil {
		p.outputs[stage] = map[string]stages.Output{}
	}
	for _, output := range step.Outputs {
		p.outputs[stage][output.Name] = output
		if step.joined[output.Name] {
			p.joined[Reference{Stage: stage.Name, Output: output.Name}] = true
		}
	}
}

func (c *checker) addPath(use PathUse) {
	id := pathID{use.Stage, use.Label, use.listing}
	if !c.pathsSeen[id] {
		c.pathsSeen[id] = true
		c.plan.paths = append(c.plan.paths, use)
	}
}

// checkFolderNames refuses a stage or an output whose files would take the place of others in a version.
// Case is ignored, as some file systems ignore it.
func (c *checker) checkFolderNames() {
	taken := map[string]string{}
	// With a sweep, each point has a folder of its own.
	if len(c.plan.Swept) == 0 && c.plan.prefix == "" {
		if len(c.plan.KeptPaths()) > 0 {
			taken["files"] = "the copies of the commands' files"
		}
		if len(c.spec.Summary) > 0 {
			taken["summary"] = "the summary's outputs"
		}
	}
	for _, stage := range c.plan.allStages() {
		content, clashes := taken[strings.ToLower(stage.Name)]
		if clashes && c.writes[stage] && !stage.InSummary {
			c.mistakes.Put(stage.Errorf("a version keeps %s in a folder called %s", content, stage.Name).
				WithHint("call the stage something else"))
		}
		c.checkOutputNames(stage)
	}
}

func (c *checker) checkOutputNames(stage *spec.Stage) {
	outputs, _ := c.plan.Outputs(stage)
	spelling := map[string]string{}
	for _, output := range outputs {
		lower := strings.ToLower(output.Name)
		if other, clashes := spelling[lower]; clashes {
			c.mistakes.Put(stage.Errorf("the outputs %s and %s would be one file on some systems", other, output.Name).
				WithHint("rename one of them"))
		}
		spelling[lower] = output.Name
	}
}

// text fills in the title or the description.
func (c *checker) text(node *spec.Node) string {
	c.check(node, visibility{})
	filled, err := node.Filled(c.plan.valuesOfParam)
	if err == nil && filled.Given() && filled.Kind != spec.Scalar {
		err = node.Errorf("this must be text, not %s", node.Describe())
	}
	c.report(c.spec.Place(), err)
	return filled.Text
}

// valuesOfParam is a scope in which a parameter that differs between points stands for the list of its values.
func (p *Plan) valuesOfParam(name, _ string) (any, error) {
	const listed = 8
	var texts []string
	param := p.basePoint().param(name)
	for _, combination := range p.kept {
		param = p.combination(int(combination)).param(name)
		if param.swept == 0 || param.err != nil {
			break
		}
		text := eval.Text(param.value)
		if slices.Contains(texts, text) {
			continue
		}
		if len(texts) == listed {
			texts = append(texts, "…")
			break
		}
		texts = append(texts, text)
	}
	switch {
	case param == nil:
		return nil, spec.ErrReported // the sweep has no points
	case len(texts) > 1:
		return strings.Join(texts, ", "), nil
	}
	return param.value, param.err
}
