package eval

import (
	"cmp"
	"slices"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/parser"
)

// Start is the part of a template from which the start of its text comes: a in "${a}/${b}" and in ${a + b}.
type Start struct {
	// Refs are the names that the part reads. It has none if it is literal text.
	Refs []Ref
	// If the part only picks a text from the first of those, as sets[which].file does, these are the keys and the text.
	Keys []string
	Text string
}

// keepsStart lists the functions that edit the text which they are given first.
var keepsStart = []string{"replace", "trim", "trimPrefix", "trimSuffix", "lower", "upper", "string"}

// Start returns the template's Start. Conditions and keys are evaluated in scope, as far as it can answer.
func (t *Template) Start(scope Scope) Start {
	for _, hole := range t.Holes {
		if hole.before != "" {
			break
		}
		node := hole.firstTerm(hole.tree(), scope)
		keys, value := hole.picked(node, scope)
		if value == "" {
			continue
		}
		text, _ := value.(string)
		return Start{Refs: cmp.Or(hole.part(node), hole.Expression).Refs, Keys: keys, Text: text}
	}
	return Start{}
}

// firstTerm returns the least part of a node that gives the start of its text. It passes over empty texts, and over the
// branches that are not taken.
func (e *Expression) firstTerm(node ast.Node, scope Scope) ast.Node {
	switch n := node.(type) {
	case *ast.BinaryNode:
		if n.Operator != "+" && n.Operator != "??" {
			break
		}
		left := e.firstTerm(n.Left, scope)
		_, value := e.picked(left, scope)
		if n.Operator == "+" && value == "" || n.Operator == "??" && value == nil {
			return e.firstTerm(n.Right, scope)
		}
		return left
	case *ast.ConditionalNode:
		switch e.valueOf(n.Cond, scope) {
		case true:
			return e.firstTerm(n.Exp1, scope)
		case false:
			return e.firstTerm(n.Exp2, scope)
		}
	case *ast.BuiltinNode:
		if slices.Contains(keepsStart, n.Name) && len(n.Arguments) > 0 {
			return e.firstTerm(n.Arguments[0], scope)
		}
	}
	return node
}

// picked returns the keys and the value of a node that only picks from a name. Other nodes are left unanswered: one may
// build a sweep's whole list, which would be slow at each of its points.
func (e *Expression) picked(node ast.Node, scope Scope) (keys []string, value any) {
	keys, picks := e.keysOf(node, scope)
	if !picks {
		return nil, unanswered{}
	}
	return keys, e.valueOf(node, scope)
}

// keysOf returns the keys that follow a name, and whether node is no more than that.
func (e *Expression) keysOf(node ast.Node, scope Scope) (keys []string, picks bool) {
	switch n := node.(type) {
	case *ast.IdentifierNode:
		return nil, true
	case *ast.ChainNode: // as in hp?.file
		return e.keysOf(n.Node, scope)
	case *ast.MemberNode:
		if keys, picks = e.keysOf(n.Node, scope); picks {
			return append(keys, Text(e.valueOf(n.Property, scope))), true
		}
	}
	return nil, false
}

// unanswered is the value of a part that a scope cannot evaluate. Any mistake is reported where the whole is used.
type unanswered struct{}

func (e *Expression) valueOf(node ast.Node, scope Scope) any {
	part := e.part(node)
	if part == nil {
		return unanswered{}
	}
	var value any
	var err error
	if part.isName {
		value, err = scope(part.Refs[0].Name, "") // Eval would go through all of a list
	} else {
		value, err = part.Eval(scope)
	}
	if err != nil {
		return unanswered{}
	}
	return value
}

// part returns a node of e.tree as an expression of its own, or nil if it cannot stand alone.
func (e *Expression) part(node ast.Node) *Expression {
	if node == e.tree() {
		return e
	}
	if known, found := e.parts.Load(node); found {
		return known.(*Expression)
	}
	part, err := newExpression(node.String(), e.groups)
	if err != nil {
		return nil
	}
	e.parts.Store(node, part)
	return part
}

// plainTree parses an expression that has been compiled before, and so has no mistake.
func plainTree(text string) ast.Node {
	tree, _ := parser.Parse(text)
	return tree.Node
}
