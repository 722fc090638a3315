package plan

import (
	"errors"

	"github.com/xp/xp/runner/internal/diag"
	"github.com/xp/xp/runner/internal/eval"
	"github.com/xp/xp/runner/internal/spec"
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
	readySteps   int      // of the inner specs in plan.ready
	sweptRead    sweptSet // by the stages, at any point
	largePoints  bool     // a batch of them would take too much memory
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

// checkAll is the outline of the check.
func (c *checker) checkAll() {
	c.plan.learning = true
	defer func() { c.plan.learning = false }()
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

// isSound reports whether no mistake has been found.
func (c *checker) isSound() bool { return len(c.mistakes.Errors) == 0 && !c.broken }

// givesUp reports whether checking more points would be of no use.
func (c *checker) givesUp() bool { return c.tooSlow || c.mistakes.Full() }
