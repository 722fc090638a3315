package spec

import (
	"slices"
	"strings"
)

// NamedStages returns what may be names of stages in the scalars below a node:
// plain text and text in an expression's quotes, each up to any dot.
func NamedStages(node *Node) []string {
	var names []string
	node.Walk(func(scalar *Node) {
		_ = scalar.compileTemplate() // its mistakes are reported elsewhere
		texts := []string{scalar.Text}
		for _, expression := range scalar.Expressions() {
			texts = append(texts, expression.Quoted()...)
		}
		for _, text := range texts {
			name, _, _ := strings.Cut(text, ".")
			names = append(names, name)
		}
	})
	return names
}

// declarations returns the parts of a spec that give a parameter its values.
func declarations(root *Node, param string) []*Node {
	nodes := []*Node{root.Get("params").Get(param), root.Get("branches").Get(param)}
	for _, entry := range sweptEntries(root.Get("sweep")) {
		if RootOf(entry.Key) == param {
			nodes = append(nodes, entry.Node)
		}
	}
	return nodes
}

// Declarations returns the parts of the spec that give a parameter its values, or list its branches. Some are nil.
func (s *Spec) Declarations(param string) []*Node { return declarations(s.root, param) }

// stagesNamedBy returns the stages that a parameter's declarations name, sorted.
func stagesNamedBy(root *Node, param string) []string {
	var names []string
	for _, node := range declarations(root, param) {
		names = append(names, NamedStages(node)...)
	}
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool {
		return root.Get("stages").Get(name) == nil && root.Get("summary").Get(name) == nil
	})
}

// rememberBranches lists under `branches` the stages that a parameter named before it was set, and does not name now.
// Otherwise --set method=b would leave a as an ordinary stage, which runs, here and from a version's complete spec.
func rememberBranches(root *Node, param string, before []string) {
	after := stagesNamedBy(root, param)
	for _, name := range before {
		if slices.Contains(after, name) {
			continue
		}
		branches := root.ensureMap("branches", root.Place)
		items := append(branches.Get(param).AsList(), FromData(name, root.Place))
		branches.set(Entry{param, root.Place, &Node{Place: root.Place, Kind: List, Items: items}})
	}
}
