package plan

import (
	"errors"
	"slices"

	"github.com/xp/xp/runner/internal/spec"
	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/driver"
)

// This file resolves `inputs`, by which outer stages take the places of inner ones.

// StandIn is the outer stage that takes the place of an inner one.
type StandIn struct {
	Stage string // or the sweep table
	// Only, if not empty, is the one output that stands in. The inner spec knows it as As.
	Only, As string

	step Step // as the inner plan sees it
}

// Source returns the outer name of an output that the inner spec asks for.
func (s *StandIn) Source(output string) string {
	if output == s.As {
		return s.Only
	}
	return output
}

func (r *resolver) standIn(input spec.Entry) (*StandIn, error) {
	node, err := input.Filled(r.scope)
	if err != nil {
		return nil, err
	}
	ref, err := r.plan.parseReference(node.Text)
	if err == nil && ref.Member != "" {
		err = errors.New("a stage or an output can stand in, but not one figure of a set")
	}
	if err != nil {
		return nil, node.Errorf("%v", err)
	}
	outputs, known, err := r.outputsAt(ref)
	if err != nil {
		return nil, node.Locate(err)
	}
	r.step.Inputs = append(r.step.Inputs, &Input{Label: "inputs." + input.Key, Stage: ref.Stage})
	standIn := &StandIn{Stage: ref.Stage, step: Step{outputsKnown: known, joined: map[string]bool{}}}
	if ref.Stage == spec.SweepTable {
		ref.Output = outputs[0].Name
	}
	if ref.Output != "" && known {
		outputs, err = standIn.narrow(ref, outputs, r.step.Stage.Nested.Spec.OutputsReadOf(input.Key))
		if err != nil {
			return nil, node.Wrap(err)
		}
	}
	for _, output := range outputs {
		if r.isJoined(ref.Stage, standIn.Source(output.Name)) {
			standIn.step.joined[output.Name] = true
			output.Columns = nil
		}
		standIn.step.Outputs = append(standIn.step.Outputs, output)
	}
	return standIn, nil
}

// narrow keeps one output, with its count. If the inner spec asks for just one by name, it gets that name.
func (s *StandIn) narrow(ref Reference, outputs []stages.Output, asked []string) ([]stages.Output, error) {
	only, err := ref.Choose(outputs, new(driver.Syntax), "")
	if err != nil {
		return nil, err
	}
	kept := outputsWhere(outputs, func(o stages.Output) bool { return o.CountOf == only.Name })
	asked = slices.DeleteFunc(asked, func(name string) bool { return slices.Contains(outputNames(kept), name) })
	s.Only = only.Name
	if len(asked) == 1 {
		only.Name = asked[0]
	}
	s.As = only.Name
	return append(kept, only), nil
}

// standsIn resolves an inner stage for which an outer one stands in.
func (r *resolver) standsIn() {
	stage := r.step.Stage
	standIn := r.plan.standIns[stage.Name]
	*r.step = standIn.step
	r.step.Stage = stage
	r.step.StandIn = standIn
}
