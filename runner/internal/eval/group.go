package eval

import "github.com/expr-lang/expr/ast"

// Groups reports whether name.member is no value, but a group of values that the next member picks among.
// So cv.fit.model reads the member "fit.model" of cv, and a scope need not give all of cv.fit.
type Groups func(name, member string) bool

// Grouped returns the expression with the members of groups joined.
func (e *Expression) Grouped(groups Groups) *Expression {
	if !e.Reads(func(ref Ref) bool { return groups(ref.Name, ref.Member) }) {
		return e
	}
	grouped, err := newExpression(e.Text, groups)
	if err != nil {
		return e // it compiled before, and joining names cannot change that
	}
	return grouped
}

func joinGroups(root *ast.Node, groups Groups) {
	ast.Walk(root, visitor(func(node *ast.Node) {
		outer, last := namedMember(*node)
		if outer == nil {
			return
		}
		inner, first := namedMember(outer.Node)
		if inner == nil {
			return
		}
		if name, isName := inner.Node.(*ast.IdentifierNode); isName && groups(name.Value, first.Value) {
			outer.Node = name
			outer.Property = replacing(first, &ast.StringNode{Value: first.Value + "." + last.Value})
		}
	}))
}

// namedMember takes apart x.name. For any other node it returns nil.
func namedMember(node ast.Node) (*ast.MemberNode, *ast.StringNode) {
	if member, isMember := node.(*ast.MemberNode); isMember {
		if name, isNamed := member.Property.(*ast.StringNode); isNamed {
			return member, name
		}
	}
	return nil, nil
}
