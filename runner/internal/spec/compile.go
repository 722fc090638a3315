package spec

import (
	"slices"
	"strings"

	"github.com/xp/xp/runner/internal/eval"
)

// This file compiles the expressions of a spec.

// templates compiles the ${…} in every scalar below node.
func (r reader) templates(node *Node) *Node {
	node.Walk(func(scalar *Node) {
		if count := strings.Count(scalar.Text, "${"); count > 0 && r.hasRoom(scalar, count) {
			r.report(scalar, scalar.compileTemplate())
		}
		if slices.ContainsFunc(scalar.Expressions(), (*eval.Expression).CallsGlob) {
			scalar.glob = r.glob
		}
	})
	return node
}

// expression compiles a node that is always an expression.
func (r reader) expression(node *Node) *Node {
	if node.Kind != Scalar {
		node.Broken = true
		r.mistakes.Put(node.Errorf("expected an expression, not %s", node.Describe()).
			WithHint(`an expression that holds ": ", or begins with [ or {, needs quotes`))
		return node
	}
	if !r.hasRoom(node, 1+strings.Count(node.Text, "${")) {
		return node
	}
	var err error
	node.Expression, err = eval.ParseBare(node.Text)
	r.report(node, err)
	return node
}

// hasRoom counts a node's expressions, and reports whether the spec may have them.
func (r reader) hasRoom(node *Node, count int) bool {
	before := *r.compiled
	*r.compiled += count
	if *r.compiled <= maxExpressions {
		return true
	}
	node.Broken = true
	if before <= maxExpressions {
		r.mistakes.Put(node.Errorf("the spec has more than %d expressions", maxExpressions).
			WithHint("let one expression make a whole list, with map"))
	}
	return false
}

// report records a scalar's failure to compile.
func (r reader) report(node *Node, err error) {
	if err == nil {
		return
	}
	node.Broken = true
	if r.mistakes.Full() {
		return
	}
	if own, ok := err.(*eval.Error); ok {
		endsAtComment := strings.Contains(node.Place.Text(), node.Text+" #")
		if endsAtComment {
			own.Hint = `" #" begins a YAML comment, which cuts the expression short; put the whole value in quotes`
		} else if own.Hint == "" {
			own.Hint = "check the operators, quotes and brackets; text needs quotes of its own, and == compares"
		}
	}
	r.mistakes.Add(node.Place, node.Locate(err))
}

// compileTemplate compiles the ${…} in a scalar, if it has any.
func (n *Node) compileTemplate() (err error) {
	if n.Template == nil && strings.Contains(n.Text, "${") {
		n.Template, err = eval.ParseTemplate(n.Text)
	}
	return err
}
