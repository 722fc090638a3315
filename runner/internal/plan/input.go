package plan

import (
	"fmt"
	"slices"

	"github.com/xp/xp/runner/internal/spec"
	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/driver"
)

// SweepOutput is the sweep table, as if a stage gave it.
var SweepOutput = stages.Output{Name: "table", Type: stages.TableType}

func (r *resolver) input(node *spec.Node, syntax *driver.Syntax, from origin) (*setting, error) {
	ref, err := r.plan.parseReference(node.Text)
	if err != nil {
		return nil, node.Errorf("%v", err)
	}
	outputs, known, err := r.outputsAt(ref)
	if err != nil {
		return nil, node.Locate(err)
	}
	input := &Input{Label: from.label, Stage: ref.Stage, Member: ref.Member}
	r.step.Inputs = append(r.step.Inputs, input)
	if known {
		input.Output, err = ref.Choose(outputs, syntax, from.label)
		if err != nil {
			return nil, node.Wrap(err)
		}
		input.As = typeTaken(input.Output, syntax)
	}
	input.columns = r.columnsOf(input)
	if known && r.isJoined(ref.Stage, input.Output.Name) {
		if err := input.joinOverPoints(node, syntax); err != nil {
			return nil, err
		}
	}
	return &setting{input, "an input"}, nil
}

// joinOverPoints prepares an input whose stage differs from point to point.
func (in *Input) joinOverPoints(node *spec.Node, syntax *driver.Syntax) error {
	if syntax.Bytes && in.Output.Type.Gather != nil {
		in.As = in.Output.Type // a program gets one table, and not a folder of them
	}
	if in.As == stages.TableType {
		in.Output.Columns = nil // it gains the swept parameters
	}
	if in.As.Gather != nil {
		return nil
	}
	const message = "%s.%s differs from point to point, and a summary cannot join values of type %s"
	return node.Errorf(message, in.Stage, in.Output.Name, in.As.Name).
		WithHint("make numbers metrics and read the table `sweep`; draw images at each point; " +
			"or make them again in the summary")
}

// canRead says why a stage cannot have the named one as an input, or returns nil.
func (p *Plan) canRead(reader *spec.Stage, name string) error {
	stage := p.stageNamed[name]
	switch {
	case !reader.InSummary && (name == spec.SweepTable || stage != nil && stage.InSummary):
		return madeAfterPoints(name)
	case name == spec.SweepTable || stage != nil:
		return nil
	case p.isParam(name):
		return fmt.Errorf("there is no stage %q; to let the parameter choose one, write ${%s}", name, name)
	case name == spec.RankingTable && p.Goal == nil:
		return fmt.Errorf("there is no stage %q, and only a sweep with `minimize` or `maximize` has that table", name)
	}
	others := slices.DeleteFunc(p.StageNames(), func(other string) bool { return other == reader.Name })
	if reader.InSummary {
		others = append(others, spec.SweepTable)
	}
	return fmt.Errorf("there is no stage %q; %s", name, stages.Suggest(name, others))
}

func madeAfterPoints(name string) error {
	return fmt.Errorf("%s is made after all points, so only a stage under `summary` can read it", name)
}

// outputsOf makes the step wait for the named stage, and returns its outputs if they are known.
func (r *resolver) outputsOf(name string) (outputs []stages.Output, known bool, err error) {
	if err := r.plan.canRead(r.step.Stage, name); err != nil {
		return nil, false, err
	}
	if name == spec.SweepTable {
		return []stages.Output{SweepOutput}, true, nil
	}
	stage := r.plan.stageNamed[name]
	needed, err := r.after(stage)
	if err != nil {
		return nil, false, err
	}
	if needed != nil {
		return needed.Outputs, needed.outputsKnown, nil
	}
	outputs, known = r.plan.Outputs(stage)
	if !known {
		r.leaveOut(NeedsAbsent) // it runs at no point
	}
	return outputs, known, nil
}
