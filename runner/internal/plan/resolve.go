package plan

import (
	"errors"
	"slices"
	"strings"

	"github.com/xp/xp/runner/internal/eval"
	"github.com/xp/xp/runner/internal/spec"
	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/driver"
)

// resolver builds one step.
type resolver struct {
	plan    *Plan
	point   *Point
	graph   *stepGraph // for the steps that this one needs
	step    *Step
	params  paramReader
	partial bool // a setting is missing, through a mistake or because its value is not known
}

func resolve(g *stepGraph, stage *spec.Stage) *Step {
	step := &Step{Stage: stage, arguments: map[string]any{}}
	r := &resolver{plan: g.plan, point: g.point, graph: g, step: step, params: paramReader{point: g.point}}
	runs := stage.Kind != nil && r.condition()
	switch {
	case !runs:
	case stage.Kind == spec.StandInKind:
		r.standsIn()
		return step
	case stage.Kind == spec.NestedKind:
		r.nested()
	default:
		r.settings()
		r.checkColumns()
		r.declare()
		r.reshape()
	}
	step.dependsOn = r.params.swept // what is read from here on cannot change an output
	if runs {
		r.common()
	}
	step.varies = step.varies || step.dependsOn != 0
	step.readsSwept = r.params.swept != 0
	return step
}

// fail notes why a setting has no value.
func (r *resolver) fail(err error) {
	r.partial = true
	switch {
	case errors.Is(err, ErrLater):
		r.leaveOut(Later)
	case errors.Is(err, ErrEmpty):
		r.leaveOut(NeedsAbsent)
	default:
		r.step.mistakes = append(r.step.mistakes, err)
	}
}

func (r *resolver) leaveOut(reason Reason) {
	if r.step.LeftOut == "" || r.step.LeftOut == Later {
		r.step.LeftOut = reason
	}
}

// condition evaluates the stage's `if`. It returns false only if that is false, so that after an error
// the settings are still checked.
func (r *resolver) condition() bool {
	if r.step.Stage.If == nil {
		return true
	}
	holds, err := Truth(r.step.Stage.If, r.scope)
	if err != nil {
		r.fail(err)
	} else if !holds {
		r.leaveOut(ByCondition)
	}
	return holds || err != nil
}

// scope is what a setting sees: the parameters and, in the summary, the outputs of stages.
func (r *resolver) scope(name, member string) (any, error) {
	if !r.step.Stage.InSummary {
		return r.params.scope(name, member)
	}
	if table, found := r.plan.tableOfPoints(name); found {
		return inFull(r.graph.view(table.Stage, table.Output))
	}
	if !r.plan.ReadsStage(eval.Ref{Name: name, Member: member}) {
		return r.params.summaryScope(name, member)
	}
	return r.outputScope(name, member)
}

func (r *resolver) outputScope(stage, output string) (any, error) {
	if _, err := r.after(r.plan.stageNamed[stage]); err != nil {
		return nil, err
	}
	value, err := inFull(r.graph.view(stage, output))
	return map[string]any{output: value}, err
}

// after makes the step wait for a stage.
// It returns that stage's step, or nil where the summary reads a stage of the points.
func (r *resolver) after(stage *spec.Stage) (*Step, error) {
	if stage.InSummary != r.step.Stage.InSummary {
		return nil, nil
	}
	needed, err := r.graph.need(stage)
	if err != nil {
		return nil, err
	}
	if !slices.Contains(r.step.After, stage.Name) {
		r.step.After = append(r.step.After, stage.Name)
	}
	r.step.varies = r.step.varies || needed.varies
	if needed.LeftOut == Later {
		r.leaveOut(Later)
	} else if needed.LeftOut != "" {
		r.leaveOut(NeedsAbsent)
	}
	return needed, nil
}

func (r *resolver) settings() {
	stage := r.step.Stage
	for i := range stage.Kind.Fields() {
		field := &stage.Kind.Fields()[i]
		written := stage.Settings[field.Name]
		value, err := r.setting(written, field.Syntax, field.Name)
		if err == nil && value == nil {
			value, err = r.byDefault(field)
		}
		switch {
		case err != nil:
			r.fail(err)
		case value != nil:
			r.step.arguments[field.Name] = value.argument
			if field.Syntax.Form != driver.InputForm && !field.Unkeyed {
				r.step.Settings = append(r.step.Settings, stages.Entry[any]{Label: field.Name, Value: value.data})
			}
		case field.Required && written != nil:
			r.fail(written.Errorf("%s needs a value, and this is empty", field.Name))
		}
	}
	slices.SortFunc(r.step.Params, byLabel)
}

func byLabel[T any](a, b stages.Entry[T]) int { return strings.Compare(a.Label, b.Label) }

func (r *resolver) byDefault(field *driver.Field) (*setting, error) {
	if field.Default == "" {
		return nil, nil
	}
	node, known := r.plan.family.defaults.Load(field)
	if !known {
		parsed, err := spec.Default(field, r.step.Stage.Place)
		if err != nil {
			return nil, err
		}
		node = parsed
		r.plan.family.defaults.Store(field, node)
	}
	return r.setting(node.(*spec.Node), field.Syntax, field.Name)
}

// declare runs the stage's own checks, and learns its outputs.
func (r *resolver) declare() {
	step := r.step
	kind := step.Stage.Kind
	outputs, err := r.bindPending()
	complete := !r.partial && !step.Stage.Broken
	// The stage's complaint about incomplete settings would only repeat another.
	if err != nil && complete && step.LeftOut != NeedsAbsent {
		r.fail(step.PlaceOf(err).Errorf("%v", err))
	}
	if err == nil && len(step.mistakes) == 0 && !step.Stage.Broken {
		step.Outputs = outputs
		step.outputsKnown = complete || len(outputs) > 0
	} else {
		step.Outputs = kind.Outputs()
		step.outputsKnown = !kind.Declares()
	}
}

// bindPending sets the step's Pending, and returns its outputs.
func (r *resolver) bindPending() ([]stages.Output, error) {
	pending := func(*Input) any { return driver.Pending{} }
	listed := func(path *Path) stages.Path { return path.Path }
	call, err := r.step.Bind(pending, listed)
	if err != nil {
		return nil, err
	}
	r.step.Pending = call
	if r.point.trusted {
		return call.Outputs()
	}
	return call.Check()
}
