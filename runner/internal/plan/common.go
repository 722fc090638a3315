package plan

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/xp/xp/runner/internal/diag"
	"github.com/xp/xp/runner/internal/eval"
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
	if stage.Kind == spec.NestedKind {
		r.saveInner(r.evaluated(stage.Save))
		return
	}
	r.save(r.evaluated(stage.Save))
	resources, err := ReadResources(r.evaluated(stage.Resources))
	if err != nil {
		r.fail(err)
	}
	r.step.Resources = resources
}

// absent stands for a setting that is missing or has a mistake.
var absent = new(spec.Node)

// evaluated returns a node with its ${…} filled in, which is null if it is missing or has a mistake.
func (r *resolver) evaluated(node *spec.Node) *spec.Node {
	if node == nil {
		return absent
	}
	filled, err := node.Filled(r.scope)
	if err != nil {
		r.fail(err)
		return absent
	}
	return filled
}

// save decides which outputs go into the results folder. Single values are in the manifest anyway.
func (r *resolver) save(save *spec.Node) {
	step := r.step
	all, isBool := save.Value.(bool)
	var listed []string
	if !isBool {
		listed = r.listedOutputs(save)
	}
	for _, output := range step.Outputs {
		saved := all || slices.Contains(listed, output.Name)
		if !save.Given() {
			saved = output.Type.Saved || output.Stored().Saved
		}
		if saved && !output.Type.Single() {
			step.Saved = append(step.Saved, output.Name)
		}
	}
	step.saveExplicit = save.Given() && len(step.Saved) > 0
}

func (r *resolver) listedOutputs(save *spec.Node) []string {
	step := r.step
	var listed []string
	for _, item := range save.AsList() {
		if _, exists := step.Output(item.Text); !exists && step.outputsKnown {
			const message = "save takes true, false or names of outputs, and %s has no output %q"
			r.fail(item.Errorf(message, step.Stage.Name, item.Text).
				WithHint("%s", stages.Suggest(item.Text, outputNames(step.Outputs))))
		}
		listed = append(listed, item.Text)
	}
	return listed
}

// ReadResources reads a map of cpus, gpus, memory and time whose ${…} are filled in.
func ReadResources(node *spec.Node) (resources Resources, err error) {
	if !node.Given() {
		return resources, nil
	}
	if node.Kind != spec.Map {
		return resources, node.Errorf("resources must be a map, not %s", node.Describe()).
			WithHint("write {cpus: 4, memory: 8GB, time: 2h}")
	}
	var mistakes diag.List
	spec.OnlyKeys(node, spec.ResourceNames, "resource", &mistakes)
	for _, entry := range node.Pairs() {
		if entry.Given() {
			text := entry.Text
			if n, whole := eval.Integer(entry.Value); whole {
				text = strconv.Itoa(n)
			}
			mistakes.Add(entry.Place, resources.Set(entry.Key, text))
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
