package plan

import (
	"github.com/xp/xp/stages"
)

// This file reports the mistakes of resolved steps, and notes in the plan what those steps read and give.

// checkPoint returns the swept parameters that the point's stages read.
func (c *checker) checkPoint(point *Point) (read sweptSet) {
	for _, param := range c.spec.Params {
		c.report(param.Place, point.param(param.Key).err)
	}
	for _, step := range point.Steps() {
		if step.LeftOut == Unpicked {
			continue
		}
		read |= step.dependsOn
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

// pathID tells apart the uses of paths.
type pathID struct {
	stage, label string
	listing      listingKey
}

func (c *checker) addPath(use PathUse) {
	id := pathID{use.Stage, use.Label, use.listing}
	if !c.pathsSeen[id] {
		c.pathsSeen[id] = true
		c.plan.paths = append(c.plan.paths, use)
	}
}
