package eval

import (
	"fmt"
	"maps"
	"slices"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/builtin"
	"github.com/expr-lang/expr/parser"

	"github.com/xp/xp/stages"
)

type visitor func(*ast.Node)

func (v visitor) Visit(node *ast.Node) { v(node) }

func call(function string, arguments ...ast.Node) ast.Node {
	return &ast.CallNode{Callee: &ast.IdentifierNode{Value: function}, Arguments: arguments}
}

// rewrite parses the expression, replaces each name that it reads by what replace returns, and
// routes the operations that expr does loosely through xp's own functions.
func (e *Expression) rewrite(replace func(Ref) ast.Node) (*parser.Tree, error) {
	tree, err := parser.Parse(e.Text)
	if err != nil {
		return nil, located(err)
	}
	notNames, members := survey(tree)
	ast.Walk(&tree.Node, visitor(func(node *ast.Node) {
		refuse := func(message string) { err = &Error{Offset: (*node).Location().From, Message: message} }
		switch n := (*node).(type) {
		case *ast.IdentifierNode:
			if n.Value == "$env" {
				refuse("$env is not available; name what you need")
			} else if !notNames[n] {
				ast.Patch(node, replace(Ref{n.Value, members[n], n.Location().From}))
			}
		case *ast.BinaryNode:
			if function, ok := operators[n.Operator]; ok {
				ast.Patch(node, call(function, n.Left, n.Right))
			}
		case *ast.BuiltinNode:
			if slices.Contains(impure, n.Name) {
				refuse(fmt.Sprintf("%s() is not available: a spec must give the same result at any time and place", n.Name))
			} else if _, own := functions["$"+n.Name]; own {
				ast.Patch(node, call("$"+n.Name, n.Arguments...))
			}
		}
	}))
	return tree, err
}

var (
	operators = map[string]string{"*": "$times", "/": "$divide", "%": "$remainder", "^": "$power", "**": "$power"}
	impure    = []string{"now", "date", "duration", "timezone"}
	// walkers visit every item of nested lists, and builders make values that expr's memory budget does not see.
	walkers  = []string{"toJSON", "flatten", "$median", "$mean", "max", "min"}
	builders = []string{"upper", "lower", "fromJSON", "fromBase64", "fromPairs", "linspace", "geomspace", "$string", "$keys", "$values", "$toPairs", "$uniq"}
)

// survey finds the identifiers that are functions or bound by let, and the member that is read of the others.
func survey(tree *parser.Tree) (notNames map[*ast.IdentifierNode]bool, members map[*ast.IdentifierNode]string) {
	notNames, members = map[*ast.IdentifierNode]bool{}, map[*ast.IdentifierNode]string{}
	ast.Walk(&tree.Node, visitor(func(node *ast.Node) {
		switch n := (*node).(type) {
		case *ast.CallNode:
			if callee, ok := n.Callee.(*ast.IdentifierNode); ok && functions[callee.Value] != nil {
				notNames[callee] = true
			}
		case *ast.MemberNode:
			owner, named := n.Node.(*ast.IdentifierNode)
			if property, ok := n.Property.(*ast.StringNode); ok && named {
				members[owner] = property.Value
			}
		case *ast.VariableDeclaratorNode:
			ast.Walk(&n.Expr, visitor(func(inner *ast.Node) {
				if use, ok := (*inner).(*ast.IdentifierNode); ok && use.Value == n.Name {
					notNames[use] = true
				}
			}))
		}
	}))
	return notNames, members
}

// guard adds the checks that only a running program needs: strict members and calls, bounded memory, and loops that can be stopped.
func (e *Expression) guard(node *ast.Node) {
	bound := func(function string, arguments []ast.Node) {
		for i := 0; i < len(arguments) && slices.Contains(walkers, function); i++ {
			ast.Patch(&arguments[i], call("$bounded", arguments[i]))
		}
		if slices.Contains(builders, function) {
			ast.Patch(node, call("$built", &ast.IdentifierNode{Value: "$env"}, *node))
		}
	}
	switch n := (*node).(type) {
	case *ast.BuiltinNode:
		bound(n.Name, n.Arguments)
	case *ast.BinaryNode:
		e.loops = e.loops || n.Operator == "matches"
	case *ast.MemberNode:
		if !n.Optional {
			ast.Patch(node, call("$member", n.Node, n.Property))
		}
	case *ast.CallNode:
		if callee, ok := n.Callee.(*ast.IdentifierNode); !ok || functions[callee.Value] == nil {
			ast.Patch(node, call("$call", append([]ast.Node{n.Callee}, n.Arguments...)...))
		} else {
			bound(callee.Value, n.Arguments)
		}
	case *ast.PredicateNode:
		n.Node = call("$step", &ast.IdentifierNode{Value: "$env"}, n.Node)
		e.loops = true
	case *ast.VariableDeclaratorNode:
		e.loops = true // a chain of them can double a list at each link
	}
}

// Functions returns the names that an expression can call.
func Functions() []string {
	names := slices.Concat(slices.Collect(maps.Keys(functions)), builtin.Names)
	names = slices.DeleteFunc(names, func(name string) bool { return name[0] == '$' || slices.Contains(impure, name) })
	slices.Sort(names)
	return names
}

// Unknown returns the error for a name that is not among known.
func Unknown(name string, known []string) *Error {
	return &Error{Message: fmt.Sprintf("unknown name %q", name), Hint: stages.Suggest(name, known)}
}
