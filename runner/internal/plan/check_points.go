package plan

import (
	"context"
	"fmt"
	"hash/maphash"
	"runtime"
	"slices"
	"sync/atomic"

	"github.com/xp/xp/runner/internal/spec"
	"github.com/xp/xp/stages"
)

// This file goes through all points of a sweep, and resolves each once to find its mistakes.

const (
	// largestBatch is how many points are resolved side by side. Up to smallBatch, that would save nothing.
	largestBatch, smallBatch = 64, 4
	// maxReadySteps bounds the memory that goes to not resolving the first points again for the run.
	maxReadySteps = 4000
)

// checkPoints numbers and checks the combinations of the axes that are neither excluded nor repeats.
func (c *checker) checkPoints() {
	p := c.plan
	count := p.combinations()
	readyCount := min(count, maxReadySteps/max(1, len(c.spec.Stages)))
	p.ready = make([]atomic.Pointer[Point], readyCount)
	distinct := distinctPoints{plan: p, seed: maphash.MakeSeed(), combinations: map[uint32]int32{}}
	// The repeats of a random sweep are not checked: there may be a million, and its values are written in one place.
	isDrawn := slices.ContainsFunc(c.spec.Sweep.Axes, func(axis spec.Axis) bool { return axis.Key == "random" })
	var batch []*Point
	for combination := 0; combination < count && !c.givesUp(); combination++ {
		point := p.combination(combination)
		point.trusted = p.trusted
		before := len(c.mistakes.Errors)
		switch {
		case c.excludes(point):
		case !distinct.add(point, combination):
			if !isDrawn {
				c.checkRepeat(point)
			}
		default:
			point.Index = len(p.combinationOf)
			p.combinationOf = append(p.combinationOf, int32(combination))
			batch = append(batch, point)
		}
		c.blame(point, combination, before)
		if len(batch) >= c.batchSize() {
			c.checkBatch(batch)
			batch = batch[:0]
		}
	}
	c.checkBatch(batch)
	if !c.isSound() {
		return
	}
	if p.Count() == 0 {
		c.mistakes.Put(allExcluded(c.spec.Sweep.Exclusions()))
		return
	}
	c.checkSweptAreRead(c.sweptRead)
}

// checkRepeat reports the mistakes of a point that has the values of an earlier one. The two may still name different
// files, if the same path was written in two folders, and resolving the repeat reports that.
func (c *checker) checkRepeat(point *Point) {
	for _, step := range point.Steps() {
		for _, mistake := range step.mistakes {
			if step.LeftOut != Unpicked {
				c.report(step.Stage.Place, mistake)
			}
		}
	}
}

// batchSize grows with the points so far, so that a spec which is too slow at every point is soon refused.
func (c *checker) batchSize() int {
	if c.largePoints {
		return 1
	}
	return min(c.plan.Count()/4, largestBatch)
}

// checkBatch checks points in their order, so that the same spec always gets the same messages.
func (c *checker) checkBatch(batch []*Point) {
	if len(batch) > smallBatch && c.plan.family.hasCheckedAllWithin(c.spec) {
		c.resolveSideBySide(batch)
	}
	for _, point := range batch {
		if c.givesUp() {
			return
		}
		before := len(c.mistakes.Errors)
		c.sweptRead |= c.checkPoint(point)
		if point.search != nil {
			c.addTrial(point)
		} else {
			c.holdReady(point)
		}
		if point.items > maxPointItems/largestBatch {
			c.largePoints = true
		}
		c.blame(point, int(c.plan.combinationOf[point.Index]), before)
	}
}

// resolveSideBySide resolves points on all processors. The plan learns nothing meanwhile, so they only read it.
func (c *checker) resolveSideBySide(batch []*Point) {
	c.plan.learning = false
	defer func() { c.plan.learning = true }()
	w := stages.NewWork(runtime.GOMAXPROCS(0))
	panicked := w.Each(context.Background(), len(batch), 1, func(_, i, _ int) error {
		batch[i].Steps() // which the point remembers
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

// holdReady gives the plan one of the first points, so that the run need not resolve it again.
func (c *checker) holdReady(point *Point) {
	for _, step := range point.Steps() {
		if step.Inner != nil && !step.fixed {
			c.readySteps += step.Inner.pointsInAll * len(step.Inner.stageNamed)
		}
	}
	if point.Index < len(c.plan.ready) && c.readySteps <= maxReadySteps {
		c.plan.ready[point.Index].Store(point)
	}
}
