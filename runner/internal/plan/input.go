package plan

import (
	"fmt"
	"regexp"
	"slices"

	"github.com/xp/xp/runner/internal/spec"
	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/driver"
)

// Reference is a stage, one of its outputs, or one figure of a set: stage, stage.output or stage.output[member].
type Reference struct {
	Stage, Output, Member string
}

var reference = regexp.MustCompile(`^([\w-]+)(?:\.([^\[\]]+))?(?:\[["']?(.+?)["']?\])?$`)

// ParseReference splits a reference into its parts.
func ParseReference(text string) (Reference, error) {
	parts := reference.FindStringSubmatch(text)
	if parts == nil {
		return Reference{}, fmt.Errorf("%q does not name a stage; write STAGE or STAGE.OUTPUT", text)
	}
	return Reference{parts[1], parts[2], parts[3]}, nil
}

// SweepOutput is the sweep table, as if a stage gave it.
var SweepOutput = stages.Output{Name: "table", Type: stages.TableType}

func (r *resolver) input(node *spec.Node, syntax *driver.Syntax, from origin) (*setting, error) {
	ref, err := ParseReference(node.Text)
	if err != nil {
		return nil, node.Errorf("%v", err)
	}
	outputs, known, err := r.outputsOf(ref.Stage)
	if err != nil {
		return nil, node.Locate(err)
	}
	input := &Input{Label: from.label, Stage: ref.Stage, Member: ref.Member, syntax: syntax}
	if from.template != nil {
		input.mentions, r.step.choices = from.template.Text, append(r.step.choices, input)
	}
	r.step.Inputs = append(r.step.Inputs, input)
	if known {
		if input.Output, err = ref.Choose(outputs, syntax, from.label); err != nil {
			return nil, node.Errorf("%v", err)
		}
	}
	input.columns = r.columnsOf(input)
	if source := r.stageNamed[ref.Stage]; known && r.step.Stage.InSummary && r.varies[source] {
		if input.Output.Type.Gather == nil {
			return nil, node.Errorf("%s.%s differs from point to point, and a summary cannot join values of type %s", ref.Stage, input.Output.Name, input.Output.Type.Name).
				WithHint("make numbers metrics and read the table `sweep`; draw images at each point; or make them again in the summary")
		}
		if input.Output.Type == stages.TableType {
			input.Output.Columns = nil // it gains the swept parameters
		}
	}
	return &setting{input, "an input"}, nil
}

// canRead says why a stage cannot have the named one as an input, or returns nil.
func (p *Plan) canRead(reader *spec.Stage, name string) error {
	switch stage := p.stageNamed[name]; {
	case !reader.InSummary && (name == spec.SweepTable || stage != nil && stage.InSummary):
		return fmt.Errorf("%s is made after all points, so only a stage under `summary` can read it", name)
	case name == spec.SweepTable || stage != nil:
		return nil
	case slices.Contains(p.paramNames(), name):
		return fmt.Errorf("there is no stage %q; to let the parameter choose one, write ${%s}", name, name)
	}
	others := slices.DeleteFunc(p.StageNames(), func(other string) bool { return other == reader.Name })
	if reader.InSummary {
		others = append(others, spec.SweepTable)
	}
	return fmt.Errorf("there is no stage %q; %s", name, stages.Suggest(name, others))
}

// outputsOf makes the step wait for the named stage, and returns its outputs if they are known.
func (r *resolver) outputsOf(name string) (outputs []stages.Output, known bool, err error) {
	if err := r.canRead(r.step.Stage, name); err != nil {
		return nil, false, err
	}
	if name == spec.SweepTable {
		return []stages.Output{SweepOutput}, true, nil
	}
	stage := r.stageNamed[name]
	needed, err := r.after(stage)
	if err != nil {
		return nil, false, err
	}
	if needed != nil {
		return needed.Outputs, needed.outputsKnown, nil
	}
	if outputs, known = r.Outputs(stage); !known {
		r.leaveOut(NeedsAbsent) // it runs at no point
	}
	return outputs, known, nil
}

// Choose returns the output that a reference means, among those that suit a syntax. label names what it is for.
func (ref Reference) Choose(outputs []stages.Output, syntax *driver.Syntax, label string) (stages.Output, error) {
	var names []string
	for _, output := range outputs {
		names = append(names, output.Name)
	}
	if ref.Output != "" {
		i := slices.Index(names, ref.Output)
		if i < 0 {
			return stages.Output{}, fmt.Errorf("%s has no output %q; %s", ref.Stage, ref.Output, stages.Suggest(ref.Output, names))
		}
		outputs = outputs[i : i+1]
	}
	fitting := keep(outputs, func(o stages.Output) bool {
		return syntax.Takes(o.Type.Name) && (ref.Member == "" || o.Type == stages.FigureType) && lacks(o, syntax.Columns) == ""
	})
	// Where the type leaves a choice, a count beside a table is not it, and an output called after the input is.
	for _, likelier := range []func(stages.Output) bool{
		func(o stages.Output) bool { return !o.Type.Single() },
		func(o stages.Output) bool { return o.Name == label },
	} {
		if narrowed := keep(fitting, likelier); len(narrowed) > 0 {
			fitting = narrowed
		}
	}
	switch {
	case len(fitting) == 1:
		return fitting[0], nil
	case len(fitting) > 1:
		return stages.Output{}, fmt.Errorf("%s has several outputs that would do; write %s", ref.Stage, alternatives(fitting, func(o stages.Output) string { return ref.Stage + "." + o.Name }, "or"))
	case len(outputs) == 0:
		return stages.Output{}, fmt.Errorf("%s has no outputs", ref.Stage)
	}
	wanted := alternatives(syntax.Accepts, func(name string) string { return name }, "or")
	if len(syntax.Columns) > 0 {
		wanted += " with the columns " + alternatives(syntax.Columns, func(name string) string { return name }, "and")
	} else if ref.Member != "" {
		wanted = "figure, since it names a member"
	}
	given := alternatives(outputs, func(o stages.Output) string {
		if o.Name == o.Type.Name {
			return o.Name
		}
		return fmt.Sprintf("%s (%s)", o.Name, o.Type.Name)
	}, "and")
	return stages.Output{}, fmt.Errorf("%s takes the type %s, but %s gives %s", label, wanted, ref.Stage, given)
}

// lacks returns one of the wanted columns that an output is known not to have.
func lacks(output stages.Output, wanted []string) string {
	for _, column := range wanted {
		if output.Columns != nil && !slices.ContainsFunc(output.Columns, func(c stages.Column) bool { return c.Name == column }) {
			return column
		}
	}
	return ""
}

func keep[T any](items []T, wanted func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !wanted(item) })
}

// alternatives writes "a, b or c".
func alternatives[T any](items []T, text func(T) string, conjunction string) (list string) {
	for i, item := range items {
		if i > 0 && i == len(items)-1 {
			list += " " + conjunction + " "
		} else if i > 0 {
			list += ", "
		}
		list += text(item)
	}
	return list
}
