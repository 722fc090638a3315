package plan

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/xp/xp/runner/internal/diag"
	"github.com/xp/xp/runner/internal/machine"
	"github.com/xp/xp/runner/internal/spec"
	"github.com/xp/xp/stages"
	"github.com/xp/xp/stages/driver"
)

// common evaluates what any stage may have, none of which is in the key.
func (r *resolver) common() {
	stage := r.step.Stage
	if caption := r.evaluated(stage.Caption); caption.Kind == spec.Scalar {
		r.step.Caption = caption.Text
	} else if caption.Given() {
		r.fail(caption.Errorf("a caption is text, not %s", caption.Describe()))
	}
	r.save(r.evaluated(stage.Save))
	var err error
	if r.step.Resources, err = ReadResources(r.evaluated(stage.Resources)); err != nil {
		r.fail(err)
	}
}

// evaluated returns a node with its ${…} filled in, which is null if it is missing or has a mistake.
func (r *resolver) evaluated(node *spec.Node) *spec.Node {
	filled, err := node.Filled(r.scope)
	if err != nil {
		r.fail(err)
		return new(spec.Node)
	}
	return filled
}

func (r *resolver) save(save *spec.Node) {
	step := r.step
	all, isBool := save.Value.(bool)
	var names, chosen []string
	for _, output := range step.Outputs {
		names = append(names, output.Name)
	}
	for _, item := range save.AsList() {
		if chosen = append(chosen, item.Text); !isBool && step.outputsKnown && !slices.Contains(names, item.Text) {
			r.fail(item.Errorf("save takes true, false or names of outputs, and %s has no output %q", step.Stage.Name, item.Text).WithHint("%s", stages.Suggest(item.Text, names)))
		}
	}
	for _, output := range step.Outputs {
		saved := all || !save.Given() && output.Type.Saved || !isBool && slices.Contains(chosen, output.Name)
		if saved && !output.Type.Single() {
			step.Saved, step.insists = append(step.Saved, output.Name), save.Given()
		}
	}
}

// ReadResources reads a map of cpus, gpus, memory and time whose ${…} are filled in.
func ReadResources(node *spec.Node) (resources Resources, err error) {
	if node.Given() && node.Kind != spec.Map {
		return resources, node.Errorf("resources must be a map, not %s", node.Describe()).WithHint("write {cpus: 4, memory: 8GB, time: 2h}")
	}
	var mistakes diag.List
	spec.OnlyKeys(node, spec.ResourceNames, "resource", &mistakes)
	for _, entry := range node.Pairs() {
		if entry.Given() {
			mistakes.Add(entry.Place, resources.Set(entry.Key, entry.Text))
		}
	}
	return resources, mistakes.Err()
}

// Set reads one resource from text.
func (r *Resources) Set(name, text string) (err error) {
	switch name {
	case "cpus":
		r.CPUs, err = count(name, text, 1)
	case "gpus":
		r.GPUs, err = count(name, text, 0)
	case "memory":
		r.Memory, err = machine.ParseBytes(text)
	case "time":
		r.Time, err = driver.ParseTime(text)
	}
	return err
}

func count(name, text string, least int) (int, error) {
	n, err := strconv.Atoi(text)
	if err != nil || n < least {
		return 0, fmt.Errorf("%s must be a whole number of at least %d, not %q", name, least, text)
	}
	return n, nil
}
