package eval

import (
	"slices"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/parser"
)

// impure lists the built-ins whose results depend on when or where they run.
var impure = []string{"now", "date", "duration", "timezone"}

// parse reads an expression, and replaces each name that it reads by what replace returns.
func parse(text string, groups Groups, replace func(Ref) ast.Node) (*parser.Tree, error) {
	tree, err := parser.Parse(text)
	if err != nil {
		return nil, located(err)
	}
	if countTerms(tree.Node) > maxTerms {
		return nil, &Error{Message: "the expression has too many chains of comparisons within each other"}
	}
	if groups != nil {
		joinGroups(&tree.Node, groups)
	}
	uses := findUses(tree)
	source := []rune(text)
	patchAll(&tree.Node, func(node ast.Node) ast.Node {
		at := node.Location()
		switch n := node.(type) {
		case *ast.IdentifierNode:
			if n.Value == "$env" {
				err = &Error{Offset: at.From, Message: "$env is not available; name what you need"}
			} else if !uses.notNames[n] {
				return replace(uses.ref(n))
			}
		case *ast.FloatNode:
			// 1e3 is a whole number, as in YAML. Arithmetic takes it for a float, so that a product cannot overflow.
			whole, isWhole := Integer(n.Value)
			if isWhole && !uses.operands[n] && !slices.Contains(source[at.From:at.To], '.') {
				return &ast.IntegerNode{Value: whole}
			}
		case *ast.BuiltinNode:
			if slices.Contains(impure, n.Name) {
				message := n.Name + "() is not available: a spec must give the same result at any time and place"
				err = &Error{Offset: at.From, Message: message}
			}
		}
		return node
	})
	return tree, err
}

// uses says how an expression uses its identifiers and numbers.
type uses struct {
	notNames   map[ast.Node]bool            // functions, and what let has bound
	members    map[ast.Node]*ast.MemberNode // for x in x.name
	byPosition map[ast.Node]bool            // x in x[i], len(x), first(x) and last(x)
	operands   map[ast.Node]bool            // of arithmetic
}

func (u uses) ref(name *ast.IdentifierNode) Ref {
	ref := Ref{Name: name.Value, Offset: name.Location().From, ByPosition: u.byPosition[name]}
	if member := u.members[name]; member != nil {
		ref.Member = member.Property.(*ast.StringNode).Value
		ref.ByPosition = u.byPosition[member]
	}
	return ref
}

func findUses(tree *parser.Tree) uses {
	u := uses{
		notNames:   map[ast.Node]bool{},
		members:    map[ast.Node]*ast.MemberNode{},
		byPosition: map[ast.Node]bool{},
		operands:   map[ast.Node]bool{},
	}
	ast.Walk(&tree.Node, visitor(func(node *ast.Node) {
		switch n := (*node).(type) {
		case *ast.CallNode:
			if callee, ok := n.Callee.(*ast.IdentifierNode); ok && callee.Value[0] != '$' {
				u.notNames[callee] = functions[callee.Value] != nil
			}
		case *ast.MemberNode:
			if _, named := n.Property.(*ast.StringNode); named {
				u.members[n.Node] = n
			} else {
				u.byPosition[n.Node] = !n.Optional
			}
		case *ast.BuiltinNode:
			if slices.Contains([]string{"len", "first", "last"}, n.Name) && len(n.Arguments) == 1 {
				u.byPosition[n.Arguments[0]] = true
			}
		case *ast.BinaryNode:
			if n.Operator != "??" {
				u.operands[n.Left] = true
				u.operands[n.Right] = true
			}
		case *ast.VariableDeclaratorNode:
			ast.Walk(&n.Expr, visitor(func(inner *ast.Node) {
				if use, ok := (*inner).(*ast.IdentifierNode); ok && use.Value == n.Name {
					u.notNames[use] = true
				}
			}))
		}
	}))
	return u
}

type visitor func(*ast.Node)

func (v visitor) Visit(node *ast.Node) { v(node) }

// patchAll replaces each node, innermost first, by what patch returns for it. The parser shares the middle node of
// a < b < c, and of a ?: b, between two parents; patching as the walk goes would patch the patches on the second visit.
func patchAll(root *ast.Node, patch func(ast.Node) ast.Node) {
	type use struct {
		slot *ast.Node
		node ast.Node
	}
	var all []use
	ast.Walk(root, visitor(func(slot *ast.Node) { all = append(all, use{slot, *slot}) }))
	patched := make(map[ast.Node]ast.Node, len(all))
	for _, each := range all {
		if patched[each.node] == nil {
			patched[each.node] = patch(each.node)
			patched[each.node].SetLocation(each.node.Location())
		}
		*each.slot = patched[each.node]
	}
}

// maxTerms bounds the walks of a tree whose shared nodes are within each other, which double at each level.
const maxTerms = 50_000

// countTerms counts a shared node as often as it is used, and gives up beyond maxTerms.
func countTerms(root ast.Node) (count int) {
	type enough struct{}
	defer func() { // a panic is the only way out of a walk
		if cause := recover(); cause != nil && cause != (enough{}) {
			panic(cause)
		}
	}()
	ast.Walk(&root, visitor(func(*ast.Node) {
		count++
		if count > maxTerms {
			panic(enough{})
		}
	}))
	return count
}
