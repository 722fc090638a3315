package plan

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/xp/xp/runner/internal/eval"
	"github.com/xp/xp/runner/internal/spec"
	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/driver"
)

// resolver builds one step.
type resolver struct {
	*graph
	step    *Step
	reading reading
	partial bool // a setting is missing, through a mistake or because its value is not known
}

func resolve(g *graph, stage *spec.Stage) *Step {
	r := &resolver{graph: g, step: &Step{Stage: stage, arguments: map[string]any{}}, reading: reading{point: g.point}}
	step := r.step
	runs := stage.Kind != nil && r.condition()
	if runs {
		r.settings()
		r.checkColumns()
		r.declare()
		r.reshape()
	}
	step.reads = r.reading.swept
	if runs {
		r.common()
	}
	step.varies = step.varies || step.reads != 0
	step.perPoint = step.perPoint || step.varies || r.reading.swept != 0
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

// condition reports whether there is a point in looking at the settings.
func (r *resolver) condition() bool {
	if r.step.Stage.If == nil {
		return true
	}
	holds, err := Truth(r.step.Stage.If, r.scope)
	if err != nil {
		r.fail(err)
	} else if !holds {
		r.leaveOut(ByCondition)
		r.noteChoices()
	}
	return holds || err != nil
}

// scope is what a setting sees: the parameters and, in the summary, the outputs of stages.
func (r *resolver) scope(name, member string) (any, error) {
	if !r.step.Stage.InSummary {
		return r.reading.scope(name, member)
	}
	if name == spec.SweepTable && r.point.param(name) == nil {
		return r.view(name, "")
	}
	if !r.ReadsStage(eval.Ref{Name: name, Member: member}) {
		return r.fixedParam(&r.reading, name, member)
	}
	if _, err := r.after(r.stageNamed[name]); err != nil {
		return nil, err
	}
	value, err := r.view(name, member)
	return map[string]any{member: value}, err
}

// fixedParam reads a parameter where there is no point.
func (g *graph) fixedParam(reading *reading, name, member string) (any, error) {
	param := reading.point.param(name)
	if slices.Contains(g.Swept, name) || param != nil && param.swept != 0 {
		return nil, &eval.Error{Message: fmt.Sprintf("%s differs from point to point, so it has no one value here", name), Hint: "read it from a table, as in top.table[0]." + name}
	}
	return reading.scope(name, member)
}

// after makes the step wait for a stage. It returns that stage's step, or nil where the summary reads a stage of the points.
func (r *resolver) after(stage *spec.Stage) (*Step, error) {
	if stage.InSummary != r.step.Stage.InSummary {
		return nil, nil
	}
	needed, err := r.need(stage)
	if err != nil {
		return nil, err
	}
	if !slices.Contains(r.step.After, stage.Name) {
		r.step.After = append(r.step.After, stage.Name)
	}
	r.step.varies, r.step.perPoint = r.step.varies || needed.varies, r.step.perPoint || needed.varies
	if needed.LeftOut == Later {
		r.leaveOut(Later)
	} else if needed.LeftOut != "" {
		r.leaveOut(NeedsAbsent)
	}
	return needed, nil
}

func (r *resolver) settings() {
	stage := r.step.Stage
	for i := range stage.Kind.Fields {
		field := &stage.Kind.Fields[i]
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
	node, known := r.defaults.Load(field)
	if !known {
		var err error
		if node, err = spec.Default(field, r.step.Stage.Place); err != nil {
			return nil, err
		}
		r.defaults.Store(field, node)
	}
	return r.setting(node.(*spec.Node), field.Syntax, field.Name)
}

// declare runs the stage's own checks, and learns its outputs.
func (r *resolver) declare() {
	step := r.step
	call, err := step.Bind(func(*Input) any { return driver.Pending{} }, func(p *Path) stages.Path { return p.Path })
	var outputs []stages.Output
	if err == nil {
		outputs, err = call.Check()
	}
	whole := !r.partial && !step.Stage.Broken
	if err != nil && whole && step.LeftOut != NeedsAbsent {
		r.fail(step.PlaceOf(err).Errorf("%v", err))
	}
	step.Pending, step.Outputs, step.outputsKnown = call, step.Stage.Kind.Outputs, !step.Stage.Kind.Declares()
	if err == nil && len(step.mistakes) == 0 && !step.Stage.Broken {
		step.Outputs, step.outputsKnown = outputs, whole || len(outputs) > 0
	}
}
