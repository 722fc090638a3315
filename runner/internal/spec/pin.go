package spec

import (
	"slices"
	"strings"

	"github.com/xp/xp/runner/internal/eval"
	"github.com/xp/xp/stages"
)

// setParam replaces a parameter, or a key of one that is swept. givesList is whether the new value is a list.
// A list in place of a single value sweeps it, and any other value pins it if it was swept.
func setParam(root *Node, entry Entry, givesList bool) error {
	old := declarationOf(root, entry.Key)
	if old == nil {
		old = sweptValue(root.Get("sweep"), entry.Key)
	}
	// 007 or 1.10 in place of text stays as it was typed.
	_, wasText := old.Value.(string)
	wasText = wasText && !strings.Contains(old.Text, "${")
	if wasText && entry.Kind == Scalar && stages.FormatCell(entry.Value) != entry.Text {
		entry.Value = entry.Text
	}
	sweeps := givesList && !isList(root, old)
	if !sweeps && !slices.Contains(sweptNames(root.Get("sweep")), entry.Key) {
		root.Get("params").set(entry)
		return nil
	}
	if !sweeps {
		entry.Node = &Node{Place: entry.Place, Kind: List, Items: []*Node{entry.Node}, Pins: true}
	}
	sweep := root.ensureMap("sweep", entry.Place)
	if replicates := sweep.Get("replicates"); replicates.Get(entry.Key) != nil {
		replicates.set(entry)
		return nil
	}
	done, err := setInUnion(root, entry)
	if !done {
		setInGrid(sweep, entry)
	}
	return err
}

// setInGrid makes a sweep's grid the only place in it that gives a parameter its values.
func setInGrid(sweep *Node, entry Entry) {
	removeFromSweep(sweep, entry.Key)
	sweep.ensureMap("grid", entry.Place).set(entry)
}

// removeFromSweep removes a parameter from all of a sweep but its own grid, where it keeps its position.
func removeFromSweep(sweep *Node, name string) {
	for _, part := range sweepParts(sweep) {
		owners := append(slices.Clone(part.Get("points").AsList()), part.Get("zip"))
		if part != sweep {
			owners = append(owners, part.Get("grid"))
		}
		for key, own := range ownSettings {
			owners = append(owners, part.Get(key).Get("params"))
			if !slices.Contains(own, name) {
				owners = append(owners, part.Get(key))
			}
		}
		for _, owner := range owners {
			if owner != nil {
				owner.remove(name)
			}
		}
	}
}

// isList reports whether a parameter's node gives a list.
func isList(root, node *Node) bool {
	_, list := defaultValue(root, node).([]any)
	return list || node.Kind == List
}

// defaultValue evaluates a node with all parameters at their defaults. Mistakes are left for the checks that follow.
func defaultValue(root, node *Node) any {
	known := map[string]any{}
	var evaluate func(node *Node) any
	evaluate = func(node *Node) any {
		node.Walk(func(scalar *Node) { _ = scalar.compileTemplate() })
		value, _ := node.Eval(func(name, _ string) (any, error) {
			if name == eval.GlobName {
				return []any{""}, nil
			}
			param := root.Get("params").Get(name)
			if _, seen := known[name]; !seen && param != nil {
				known[name] = nil // ends a cycle
				known[name] = evaluate(param)
			}
			return known[name], nil
		})
		return value
	}
	return evaluate(node)
}

// sweptValue returns one of the values of a parameter that only the sweep declares.
func sweptValue(sweep *Node, name string) *Node {
	var values []*Node
	for _, part := range sweepParts(sweep) {
		for _, key := range []string{"grid", "zip", "replicates"} {
			values = append(values, part.Get(key).Get(name).AsList()...)
		}
		for _, point := range part.Get("points").AsList() {
			values = append(values, point.Get(name))
		}
	}
	for _, value := range values {
		if value != nil && !strings.Contains(value.Text, "${") {
			return value
		}
	}
	return FromData(0, sweep.Place)
}
